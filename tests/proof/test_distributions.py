"""Each distribution's samples, densities and moments have the shapes and dtypes that torch gives them."""

import pytest
import torch
from torch import distributions

from operator_specs import load_registry
from shape_engine.sandbox import Sandbox
from tests.proof.calls import resolve
from tests.proof.values import Translator
from tests.proof.verdicts import Judge, Verdict

PACKAGE = "torch.distributions"
SMALL, LARGE = torch.full((3, 1), 0.25), torch.full((4,), 5.0)
WEIGHTS = torch.full((3, 4), 0.25)
ARGUMENTS = {
    **dict.fromkeys(["Bernoulli", "Chi2", "Exponential", "Geometric", "HalfCauchy", "HalfNormal", "Poisson"], (SMALL,)),
    **dict.fromkeys(["Beta", "Cauchy", "Gamma", "Gumbel", "Laplace", "LogNormal", "Normal"], (SMALL, LARGE)),
    **dict.fromkeys(["Pareto", "Uniform", "Weibull"], (SMALL, LARGE)),
    **dict.fromkeys(["Binomial", "Multinomial", "NegativeBinomial"], (6, WEIGHTS)),
    **dict.fromkeys(["Categorical", "Dirichlet", "OneHotCategorical"], (WEIGHTS,)),
    "StudentT": (LARGE, 0.0, SMALL),
    "MultivariateNormal": (WEIGHTS, torch.eye(4)),
}


def assert_agrees(sandbox, translate, got, real):
    def use(name, *args):
        return sandbox.call(sandbox.attribute(got, name), *translate(args)).value

    drawn = real.sample((2,))
    pairs = [
        (use("sample"), real.sample()),
        (use("sample", (2,)), drawn),
        (use("log_prob", drawn), real.log_prob(drawn)),
        (sandbox.attribute(got, "mean"), real.mean),
        (sandbox.attribute(got, "batch_shape"), real.batch_shape),
    ]
    judge = Judge(sandbox.facts, translate.numbers)
    assert [judge.verdict(*pair) for pair in pairs] == [Verdict.EXACT] * len(pairs)


@pytest.fixture(params=[False, True], ids=["numbers", "symbols"])
def translate(request):
    return Translator(Sandbox(load_registry()), symbolic=request.param)


def build(translate, name, *args):
    return translate.sandbox.call(f"{PACKAGE}.{name}", *args).value


@pytest.mark.parametrize("name", ARGUMENTS)
def test_distribution(translate, name):
    got = build(translate, name, *translate(ARGUMENTS[name]))
    assert_agrees(translate.sandbox, translate, got, resolve(f"{PACKAGE}.{name}")(*ARGUMENTS[name]))


def test_independent_moves_batch_axes_to_the_event(translate):
    got = build(translate, "Independent", build(translate, "Normal", translate(WEIGHTS), 1.0), 1)
    assert_agrees(translate.sandbox, translate, got, distributions.Independent(distributions.Normal(WEIGHTS, 1.0), 1))


def test_mixture_sums_out_its_components(translate):
    parts = build(translate, "Categorical", translate(WEIGHTS)), build(translate, "Normal", translate(WEIGHTS), 1.0)
    real = distributions.MixtureSameFamily(distributions.Categorical(WEIGHTS), distributions.Normal(WEIGHTS, 1.0))
    assert_agrees(translate.sandbox, translate, build(translate, "MixtureSameFamily", *parts), real)


def test_a_value_that_does_not_broadcast_is_an_error():
    translate = Translator(Sandbox(load_registry()))
    log_prob = translate.sandbox.attribute(build(translate, "Normal", translate(WEIGHTS), 1.0), "log_prob")
    outcome = translate.sandbox.call(log_prob, translate(torch.zeros(3)))
    assert [code for code, _ in outcome.errors] == ["broadcast-mismatch"]
