"""Lightning and accelerate drive a model as the real packages do."""

import pytest

from tests.support.real_scripts import assert_caught, assert_followed, report_in

LIGHTNING = """
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, TensorDataset
import lightning as L

def loader(width=8):
    return DataLoader(TensorDataset(torch.randn(20, 1, width), torch.randint(0, 5, (20,))), batch_size=6)

class Data(L.LightningDataModule):
    def __init__(self, width):
        super().__init__()
        self.save_hyperparameters()

    def setup(self, stage):
        self.loader = loader(self.hparams["width"])

    def train_dataloader(self):
        return self.loader

    val_dataloader = predict_dataloader = train_dataloader

    def test_dataloader(self):
        return [self.loader, self.loader]

    def on_after_batch_transfer(self, batch, dataloader_idx):
        return batch[0].flatten(1), batch[1]

class Net(L.LightningModule):
    def __init__(self, width, classes=5, **rest):
        super().__init__()
        self.save_hyperparameters(ignore="rate")
        self.head = nn.Linear(self.hparams.width, self.hparams.classes)
        self.seen = []

    def training_step(self, batch, batch_idx):
        x, y = batch
        noise = torch.randn(len(x), self.hparams.noise, device=self.device)
        logits = self.head(x)
        self.log("loss", loss := F.cross_entropy(logits, y))
        return loss

    def validation_step(self, batch):
        self.seen.append(self.head(batch[0]))

    def on_validation_epoch_end(self):
        every = torch.cat(self.seen)
        self.seen.clear()

    def test_step(self, batch, batch_idx, dataloader_idx):
        tested = self.head(batch[0]).argmax(1)

    def predict_step(self, batch):
        return self.head(batch[0])

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), self.hparams.get("lr", 0.1))

class Probe(L.Callback):
    def on_train_batch_end(self, trainer, module, outputs, batch, index):
        probed = module.head(batch[0][:1])

model, data = Net(8, noise=3), Data(8)
trainer = L.Trainer(max_epochs=1, callbacks=[Probe()], logger=False, enable_checkpointing=False, accelerator="cpu")
try:
    trainer.strategy.barrier()
except Exception:
    raise
trainer.fit(model, data)
trainer.test(model, datamodule=data)
predicted = torch.cat(trainer.predict(model, data))
"""


@pytest.mark.parametrize("package", ["lightning", "lightning.pytorch", "pytorch_lightning"])
def test_a_trainer_drives_the_steps(tmp_path, package):
    source = LIGHTNING.replace("import lightning", f"import {package}")
    shapes = {"x": "[B, width]", "y": "[B]", "noise": "[B, noise]", "logits": "[B, classes]", "tested": "[B]"}
    report = assert_followed(tmp_path, source, predicted="[?, 5]", every="[?, 5]", probed="[1, 5]")
    shown = {hint.name: hint.label for hint in report.hints}
    assert all(shown[name].complete and len(shown[name].axes) == text.count(",") + 1 for name, text in shapes.items())


def test_data_that_does_not_fit_the_model_is_an_error(tmp_path):
    source = LIGHTNING.replace("Data(8)", "Data(9)").replace("self.head(batch[0]", "(batch[0]")
    assert "expects 8 features but gets 9" in assert_caught(tmp_path, source.replace("module.head", ""))


def test_another_precision_is_no_mismatch(tmp_path):
    source = LIGHTNING.replace("max_epochs=1", 'max_epochs=1, precision="64-true"')
    assert_followed(tmp_path, source.replace("device=self.device", "dtype=x.dtype"), predicted="[?, 5]")


@pytest.mark.parametrize(
    "line",
    [
        "from pytorch_lightning.core.lightning import LightningModule",
        "from lightning.pytorch import LightningModule",
        "from lightning import LightningModule",
    ],
)
def test_hyperparameters_have_their_names_without_a_trainer(tmp_path, line):
    source = f"""
        {line}
        from torch import nn

        class Net(LightningModule):
            def __init__(self, width, classes):
                super().__init__()
                self.save_hyperparameters()
                self.head = nn.Linear(width, self.hparams.classes)

            def forward(self, x):
                return self.head(x.view(4, self.hparams.width))
    """
    assert report_in(tmp_path, source).hints[-1].label.text == "Tensor[4, classes]"


LOOP = """
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

model = nn.Linear(8, 5)
optimizer = torch.optim.AdamW(model.parameters())
scheduler = torch.optim.lr_scheduler.StepLR(optimizer, 1)
scaler = torch.amp.GradScaler("cpu")
loader = DataLoader(TensorDataset(torch.randn(20, 8), torch.randint(0, 5, (20,))), batch_size=6)
{}
for x, y in loader:
    with context():
        logits = model(x)
        loss = F.cross_entropy(logits, y)
    scaler.scale(loss).backward()
    scheduler.step()
"""
WRAPPERS = {
    "accelerate": """
from accelerate import Accelerator
accelerator = Accelerator(cpu=True)
model, optimizer, loader, scheduler = accelerator.prepare(model, optimizer, loader, scheduler)
context = accelerator.autocast
""",
    "fabric": """
from lightning.fabric import Fabric
fabric = Fabric(accelerator="cpu")
model, optimizer = fabric.setup(model, optimizer)
loader, context = fabric.setup_dataloaders(loader), fabric.autocast
""",
    "torch": """
model = torch.compile(nn.DataParallel(model), backend="eager")
context = lambda: torch.autocast("cpu")
""",
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_a_wrapper_keeps_the_model_and_the_loader(tmp_path, wrapper):
    source = LOOP.format(WRAPPERS[wrapper]).replace("scaler.scale(loss).backward()", "scaled = scaler.scale(loss)")
    assert_followed(tmp_path, source, x="[B, 8]", logits="[B, 5]", loss="[]", scaled="[]")
    assert "expects 9 features" in assert_caught(tmp_path, source.replace("Linear(8", "Linear(9"))


def test_a_checkpoint_names_the_sizes_that_it_holds(tmp_path):
    lines = """
trainer.save_checkpoint("last.ckpt")
loaded = Net.load_from_checkpoint("last.ckpt").head(torch.zeros(2, 8))
"""
    assert_followed(tmp_path, LIGHTNING + lines, loaded="[2, classes]")


def test_a_gathered_batch_has_any_size(tmp_path):
    source = LOOP.format(WRAPPERS["accelerate"]) + "    gathered, _ = accelerator.gather_for_metrics((logits, y))\n"
    assert_followed(tmp_path, source, gathered="[?, 5]")
