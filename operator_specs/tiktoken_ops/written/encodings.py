"""An encoding, without its vocabulary. The evaluator runs this text; nothing imports it."""

from torch._drivers import Partial, new_size, tokens, unknown


class Encoding(Partial):
    def __init__(self, *args, **options):
        self.n_vocab = new_size("n_vocab", "the vocabulary of an encoding is not read")

    def encode(self, text, *args, **options):
        return tokens(new_size("T", "this depends on the text"))

    def decode(self, *args, **options):
        return str(unknown("this depends on the tokens"))

    encode_ordinary = encode


def get_encoding(encoding_name):
    return Encoding()


def encoding_for_model(model_name):
    return Encoding()
