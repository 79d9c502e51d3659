"""Buffers of transitions keep the shapes of what was put into them."""

import pytest

from tests.support.engine import PATH, codes_of, opened, report_of
from tests.support.library_run import compared

AGENT = """
import collections, random
import gymnasium as gym, numpy as np, torch

Step = collections.namedtuple("Step", "state action reward")
env, net = gym.make("CartPole-v1"), torch.nn.Linear(4, 2)
memory = {empty}
for episode in range(20):
    state, _ = env.reset(seed=episode)
    done = False
    while not done:
        action = net(torch.tensor(state)).argmax().item() if random.random() < 0.5 else env.action_space.sample()
        following, reward, done, _, _ = env.step(action)
        memory.append(Step(state, action, reward))
        state = following
        if len(memory) > 40:
            batch = Step(*zip(*{drawn}))
            states = torch.tensor(np.array(batch.state))
            actions = torch.tensor(batch.action).unsqueeze(1)
            values = net(states).gather(1, actions)
            rewards = torch.tensor(batch.reward).float()
            loss = torch.nn.functional.mse_loss(values{squeeze}, rewards)
            {after}
"""
BUFFERS = [
    ("collections.deque(maxlen=100)", "random.sample(memory, 16)", "pass", "16"),
    ("[]", "random.choices(memory, k=16)", "memory.pop(0)", "16"),
    ("[]", "[memory[i] for i in np.random.choice(len(memory), 16)]", "pass", "16"),
    ("[]", "memory", "memory = []", None),
    ("[]", "memory", "del memory[:]", None),
]


@pytest.mark.parametrize(("empty", "drawn", "after", "rows"), BUFFERS)
def test_a_batch_has_the_shapes_of_the_transitions(empty, drawn, after, rows, tmp_path):
    labels = compared(AGENT.format(empty=empty, drawn=drawn, after=after, squeeze="[:, 0]"), tmp_path)
    axes = {line.split()[1]: label and label.axes for line, label in labels.items()}
    assert (axes["states"][1:], axes["values"][1:], len(axes["rewards"])) == (("4",), ("1",), 1)
    assert rows is None or axes["states"][0] == rows


@pytest.mark.parametrize(("empty", "drawn", "after", "rows"), BUFFERS)
def test_a_column_of_values_against_flat_rewards(empty, drawn, after, rows):
    report = report_of(AGENT.format(empty=empty, drawn=drawn, after=after, squeeze=""))
    assert [code for code in codes_of(report) if code != "limit-reached"] == ["outer-broadcast"]


@pytest.mark.parametrize("drawn", ["random.sample(memory, 16)", "memory"])
def test_a_filter_keeps_some_of_the_transitions(drawn, tmp_path):
    source = f"""
import random
import gymnasium as gym, torch

env, net, memory = gym.make("CartPole-v1"), torch.nn.Linear(4, 2), []
state, _ = env.reset(seed=0)
for step in range(200):
    state, _, done, _, _ = env.step(net(torch.tensor(state)).argmax().item())
    memory.append((torch.ones(1), None if done else torch.tensor(state)[None]))
kept = torch.cat([torch.zeros(0, 4)] + [state for _, state in {drawn} if state is not None])
"""
    assert list(compared(source, tmp_path).values())[-1].axes == ("?", "4")


def test_a_loss_that_is_built_in_each_turn_does_not_keep_the_loop_going():
    source = AGENT.format(empty="[]", drawn="random.sample(memory, 16)", after="pass", squeeze="[:, 0]")
    source = source.replace("range(20)", "range(1000)").replace("functional.mse_loss", "MSELoss()")
    assert len(opened(source).summary(PATH).calls) < 20
