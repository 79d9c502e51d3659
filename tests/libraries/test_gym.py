"""gymnasium and gym, against the real environments. Those that need an extra are skipped without it."""

import gymnasium
import pytest

from operator_specs.gym_ops.standard import ACTIONS_OF_GAME, Array, spaces_of
from tests.support.engine import codes_of, report_of, shapes_of
from tests.support.library_run import assert_exact

IMPORTS = "import gymnasium as gym, numpy as np, torch\nfrom gymnasium import spaces, wrappers\n"
PLAY = """
first, info = env.reset(seed=0)
first = np.array(first)
after, reward, ended, cut, info = env.step(env.action_space.sample())
after, action, rewards = np.array(after), np.array(env.action_space.sample()), np.array([reward, ended])
described = np.zeros(env.observation_space.shape + env.action_space.shape)
"""
CAMERA = """
class Camera(gym.Env):
    def __init__(self):
        self.observation_space = spaces.Box(0, 255, (20, 30, 3), np.uint8)
        self.action_space = spaces.MultiDiscrete([3, 4])

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        return self.observation_space.sample(), {}

    def step(self, action):
        return self.observation_space.sample(), 1.0, False, False, {}

class ChannelsFirst(gym.ObservationWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.observation_space = spaces.Box(0, 255, (3, *env.observation_space.shape[:2]), np.uint8)

    def observation(self, frame):
        return frame.transpose(2, 0, 1)

class Signs(gym.RewardWrapper):
    def reward(self, reward):
        return np.sign(reward)
"""
ENVIRONMENTS = [
    'gym.make("CartPole-v1", render_mode=None)',
    'gym.make("Pendulum-v1", g=9.8)',
    'gym.make("FrozenLake-v1", map_name="8x8")',
    'wrappers.FlattenObservation(gym.make("Blackjack-v1"))',
    'wrappers.FlattenObservation(gym.make("FrozenLake-v1"))',
    'wrappers.NormalizeObservation(wrappers.ClipAction(gym.make("MountainCarContinuous-v0")))',
    'wrappers.FrameStackObservation(wrappers.RecordEpisodeStatistics(gym.make("Acrobot-v1")), stack_size=5)',
    'wrappers.DtypeObservation(wrappers.ReshapeObservation(gym.make("CartPole-v1"), (2, 2)), np.float64)',
    'wrappers.TransformObservation(gym.make("CartPole-v1"), lambda x: x[:2], spaces.Box(-9, 9, (2,)))',
    "Signs(ChannelsFirst(Camera()))",
    "wrappers.GrayscaleObservation(Camera())",
    "wrappers.FrameStackObservation(wrappers.GrayscaleObservation(Camera(), keep_dim=True), 4)",
    "wrappers.ResizeObservation(Camera(), (8, 6))",
    'gym.vector.SyncVectorEnv([lambda: gym.make("CartPole-v1") for _ in range(3)])',
    "gym.vector.SyncVectorEnv([lambda: ChannelsFirst(Camera())] * 2)",
    'wrappers.vector.RecordEpisodeStatistics(gym.make_vec("Pendulum-v1", num_envs=5))',
    'gym.make_vec("FrozenLake-v1", 2, wrappers=[wrappers.FlattenObservation])',
]


@pytest.mark.parametrize("env", ENVIRONMENTS)
def test_reset_and_step(env, tmp_path):
    if "Resize" in env:
        pytest.importorskip("cv2")
    assert_exact(f"{IMPORTS}{CAMERA if 'Camera' in env else ''}env = {env}{PLAY}", tmp_path)


def test_spaces(tmp_path):
    source = """
parts = spaces.Dict(a=spaces.Box(np.zeros(3), np.ones(3)), b=spaces.Tuple([spaces.Discrete(4), spaces.MultiBinary(2)]))
a, bits, low = parts.sample()["a"], parts["b"][1].sample(), parts["a"].low
flat = np.zeros(spaces.flatdim(parts))
counts = spaces.MultiDiscrete([3, 4]).nvec
chosen = np.zeros(3 if isinstance(parts["a"], spaces.Discrete) else 5)
"""
    assert_exact(IMPORTS + source, tmp_path)


def layout_of(space):
    if isinstance(space, gymnasium.spaces.Tuple):
        return [layout_of(part) for part in space]
    return space.n if isinstance(space, gymnasium.spaces.Discrete) else (space.shape, str(space.dtype))


def standard():
    names = [name for name in gymnasium.registry if spaces_of(name, {})]
    names += [f"ale_py:ALE/{game}-v5" for game in ACTIONS_OF_GAME]
    yield from ((name, {}) for name in names)
    yield from [("LunarLander-v3", {"continuous": True}), ("CarRacing-v3", {"continuous": False})]
    yield from [("ale_py:PongNoFrameskip-v4", {"obs_type": "ram", "full_action_space": True})]


@pytest.mark.filterwarnings("ignore")
def test_the_standard_environments():
    checked = 0
    for name, options in standard():
        try:
            env = gymnasium.make(name, **options)
        except (ImportError, gymnasium.error.DependencyNotInstalled):
            continue
        known = [(x.shape, str(x.dtype)) if isinstance(x, Array) else x for x in spaces_of(name, options)]
        assert (name, known) == (name, [layout_of(env.observation_space), layout_of(env.action_space)])
        checked += 1
    assert checked >= 10


def test_an_option_that_may_change_the_spaces_leaves_them_unknown():
    report = report_of(IMPORTS + 'x = torch.tensor(gym.make("Hopper-v5", xml_file="mine.xml").reset()[0]).float()')
    assert "11" not in shapes_of(report).get("x", "")


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("torch.from_numpy(env.reset())", "invalid-argument"),
        ("torch.FloatTensor(env.reset())", "invalid-argument"),
        ("env.reset(); state, reward, done, info = env.step(0)", "unpack-mismatch"),
        ("torch.nn.Linear(8, 2)(torch.tensor(env.reset()[0]))", "size-mismatch"),
    ],
)
def test_slips(line, code):
    source = f'{IMPORTS}env = gym.make("CartPole-v1")\n{line}'
    assert codes_of(report_of(source)) == [code]
    with pytest.raises((TypeError, ValueError, RuntimeError)):
        exec(source, {})


@pytest.mark.parametrize(
    ("lines", "shown"),
    [
        ("s = env.reset()\nn, r, done, info = env.step(0)", "ndarray[4]"),
        ("s, info = env.reset()\nn, r, done, cut, info = env.step(0)", "ndarray[4]"),
        ("s = env.reset()", None),
    ],
)
def test_the_code_shows_which_release_of_gym_it_is_for(lines, shown):
    report = report_of(f'import gym\nenv = gym.make("CartPole-v0")\n{lines}')
    assert (shapes_of(report).get("s"), codes_of(report)) == (shown, [])


@pytest.mark.parametrize(("version", "codes"), [("0.21.0", []), ("0.26.2", ["unpack-mismatch"])])
def test_an_installed_gym_decides_what_step_returns(version, codes, tmp_path):
    (tmp_path / "gym").mkdir()
    (tmp_path / "gym" / "__init__.py").touch()
    (tmp_path / f"gym-{version}.dist-info").mkdir()
    source = 'import gym\nenv = gym.make("CartPole-v0")\nstate, reward, done, info = env.step(0)'
    assert codes_of(report_of(source, search_paths=[tmp_path])) == codes
