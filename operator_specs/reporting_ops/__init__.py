"""Packages that only show or record what a script gives them. They are not read, and they change no argument."""

from shape_engine.rules import Library

LIBRARY = Library("rich", "loguru", "wandb", "mlflow", "comet_ml", "clearml", "tensorboardX", "matplotlib", "seaborn")
