"""The spaces of the environments that come with gymnasium, gym and the Arcade Learning Environment."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from operator_specs.common.dtypes import FLOAT32, FLOAT64, UINT8
from operator_specs.common.names import words
from shape_engine.rules import DType, Value


class Array(NamedTuple):
    """A `Box`. An int stands for a `Discrete`, and a list for a `Tuple`."""

    shape: tuple[int, ...]
    dtype: DType


Layout = Array | int | list[int]


def _floats(count: int) -> Array:
    return Array((count,), FLOAT32)


_SIMPLE: dict[str, tuple[Layout, Layout]] = {
    "CartPole": (_floats(4), 2),
    "MountainCar": (_floats(2), 3),
    "MountainCarContinuous": (_floats(2), _floats(1)),
    "Pendulum": (_floats(3), _floats(1)),
    "Acrobot": (_floats(6), 3),
    "LunarLander": (_floats(8), 4),
    "LunarLanderContinuous": (_floats(8), _floats(2)),
    "BipedalWalker": (_floats(24), _floats(4)),
    "BipedalWalkerHardcore": (_floats(24), _floats(4)),
    "CarRacing": (Array((96, 96, 3), UINT8), _floats(3)),
    "Blackjack": ([32, 11, 2], 2),
    "FrozenLake": (16, 4),
    "FrozenLake8x8": (64, 4),
    "CliffWalking": (48, 4),
    "CliffWalkingSlippery": (48, 4),
    "Taxi": (500, 6),
}
_VARIANTS: dict[tuple[str, str, Value], tuple[Layout, Layout]] = {
    ("FrozenLake", "map_name", "4x4"): _SIMPLE["FrozenLake"],
    ("FrozenLake", "map_name", "8x8"): _SIMPLE["FrozenLake8x8"],
    ("LunarLander", "continuous", False): _SIMPLE["LunarLander"],
    ("LunarLander", "continuous", True): _SIMPLE["LunarLanderContinuous"],
    ("CarRacing", "continuous", True): _SIMPLE["CarRacing"],
    ("CarRacing", "continuous", False): (_SIMPLE["CarRacing"][0], 5),
}
_MUJOCO = {
    "Ant": (111, 8), "HalfCheetah": (17, 6), "Hopper": (11, 3), "Humanoid": (376, 17), "HumanoidStandup": (376, 17),
    "InvertedDoublePendulum": (11, 1), "InvertedPendulum": (4, 1), "Pusher": (23, 7), "Reacher": (11, 2),
    "Swimmer": (8, 2), "Walker2d": (17, 6),
}  # fmt: skip
_MUJOCO_CHANGES = {
    "Ant-v4": 27, "Ant-v5": 105, "Humanoid-v5": 348, "HumanoidStandup-v5": 348, "InvertedDoublePendulum-v5": 9,
    "Reacher-v5": 10,
}  # fmt: skip
_GAMES = {
    3: "Freeway Skiing",
    4: "Atlantis Breakout",
    6: "Bowling DemonAttack NameThisGame Pong Qbert SpaceInvaders UpNDown",
    7: "Assault",
    8: "Gopher Phoenix Tutankham",
    9: "Asterix BeamRider CrazyClimber Enduro MsPacman VideoPinball",
    10: "Amidar TimePilot WizardOfWor",
    14: "Asteroids KungFuMaster",
    18: "Alien BankHeist BattleZone Berzerk Boxing Centipede ChopperCommand Defender DoubleDunk FishingDerby Frostbite "
    "Gravitar Hero IceHockey Jamesbond Kangaroo Krull MontezumaRevenge Pitfall PrivateEye Riverraid RoadRunner "
    "Robotank Seaquest Solaris StarGunner Tennis Venture YarsRevenge Zaxxon",
}
ACTIONS_OF_GAME = {game: count for count, games in _GAMES.items() for game in words(games)}
_SCREENS = {"rgb": (210, 160, 3), "grayscale": (210, 160), "ram": (128,)}
_ALL_ACTIONS = 18
_HARMLESS = frozenset(
    words(
        "render_mode max_episode_steps disable_env_checker autoreset is_slippery g gravity enable_wind wind_power "
        "turbulence_power hardcore natural sab domain_randomize lap_complete_percent goal_velocity sutton_barto_reward "
        "frameskip repeat_action_probability max_num_frames_per_episode mode difficulty width height camera_id "
        "camera_name ctrl_cost_weight forward_reward_weight healthy_reward terminate_when_unhealthy reset_noise_scale"
    )
)
_ID = re.compile(r"(?:\w+:)?(ALE/)?(\w+?)(-ram)?(?:NoFrameskip|Deterministic)?-v(\d)")


def spaces_of(name: str, given: Mapping[str, Value]) -> tuple[Layout, Layout] | None:
    """The observations and the actions of an environment made with these options. None if they are not known."""
    options = {key: value for key, value in given.items() if key not in _HARMLESS and value is not None}
    match = _ID.fullmatch(name)
    if match is None or not all(isinstance(value, str | bool) for value in options.values()):
        return None
    namespace, base, ram, version = match.groups()
    if base in ACTIONS_OF_GAME:
        screen = _SCREENS.get(str(options.pop("obs_type", "ram" if ram else "rgb")))
        actions = _ALL_ACTIONS if options.pop("full_action_space", False) else ACTIONS_OF_GAME[base]
        return (Array(screen, UINT8), actions) if screen and not options else None
    if namespace or len(options) > 1:
        return None
    if options:
        return _VARIANTS.get((base, *options.popitem()))
    if base in _MUJOCO:
        observed, actions = _MUJOCO[base]
        return Array((_MUJOCO_CHANGES.get(f"{base}-v{version}", observed),), FLOAT64), _floats(actions)
    return _SIMPLE.get(base)
