"""Checkpoints, tokenizers and processors of transformers, on tiny generated stand-ins."""

import shutil
import sys

import pytest
import transformers

from tests.support.engine import opened, report_of, shapes_of
from tests.support.real_scripts import PACKAGES, assert_caught, assert_followed, report_in, run_in

HEAD = """
import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset
from transformers import {}
"""
WORDS = {word: index for index, word in enumerate(["[PAD]", "[UNK]", "[MASK]", "a", "b", "c"])}


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkpoints")
    sizes = {"vocab_size": 30, "hidden_size": 12, "num_hidden_layers": 1, "num_attention_heads": 2}
    transformers.BertModel(transformers.BertConfig(**sizes, intermediate_size=7)).save_pretrained(folder / "bert")
    transformers.BertTokenizer(vocab=WORDS, model_max_length=9).save_pretrained(folder / "bert")
    llama = transformers.LlamaConfig(**sizes, intermediate_size=7, tie_word_embeddings=True)
    transformers.LlamaForCausalLM(llama).save_pretrained(folder / "llama")
    return folder


TOKENS = """
tokenizer = AutoTokenizer.from_pretrained("bert")
texts = ["a b c", "a"]
fixed = dict(padding="max_length", truncation=True)
batch = tokenizer(texts, padding=True, return_tensors="pt").to("cpu")
"""


def test_a_tokenizer(hub):
    source = """
ids = batch.input_ids
mask = tokenizer("a", "b", max_length=7, return_tensors="pt", **fixed)["attention_mask"]
longest = tokenizer(texts, return_tensors="np", **fixed)["input_ids"]
uncut = tokenizer("a b c a", padding="max_length", max_length=3, return_tensors="pt")["input_ids"]
row = torch.tensor(tokenizer.encode("a", max_length=5, **fixed))
rows = torch.tensor(tokenizer(texts, max_length=5, **fixed)["input_ids"])
split = tokenizer(["a", "b"], is_split_into_words=True, max_length=6, return_tensors="pt", **fixed).input_ids
spans = tokenizer(texts, max_length=6, return_offsets_mapping=True, return_tensors="pt", **fixed)["offset_mapping"]
one = tokenizer(eval("'a'"), max_length=8, return_tensors="pt", **fixed)["input_ids"].squeeze(0)
collate = DataCollatorWithPadding(tokenizer)
for padded in DataLoader([{**tokenizer(text), "label": 1} for text in texts], batch_size=2, collate_fn=collate):
    padded_ids, labels = padded["input_ids"], padded["labels"]
masked = DataCollatorForLanguageModeling(tokenizer)([tokenizer(text) for text in texts])["labels"]
"""
    names = "AutoTokenizer, DataCollatorWithPadding, DataCollatorForLanguageModeling"
    shapes = {"ids": "[2, T]", "mask": "[1, 7]", "longest": "ndarray[2, 9]", "uncut": "[1, T]", "row": "[5]"}
    shapes |= {"rows": "[2, 5]", "split": "[1, 6]", "spans": "[2, 6, 2]", "one": "[8]", "masked": "[2, T]"}
    assert_followed(hub, HEAD.format(names) + TOKENS + source, **shapes, padded_ids="[B, T]", labels="[B]")


MODELS = HEAD.format("AutoConfig, AutoModel, AutoModelForCausalLM, AutoModelForSequenceClassification, AutoTokenizer")
MODELS += f"""from transformers import BertForTokenClassification, LlamaForCausalLM{TOKENS}
encoder = AutoModel.from_pretrained("bert")
states, pooled = encoder(**batch)[0], encoder(**batch).pooler_output
inner = encoder(**batch, output_hidden_states=True).hidden_states[-1]
head = nn.Linear(encoder.config.hidden_size, 4)(pooled)
config = AutoConfig.from_pretrained("bert", num_labels=3)
classifier = AutoModelForSequenceClassification.from_pretrained("bert", config=config)
loss, logits = classifier(**batch, labels=torch.tensor([0, 2]))[:2]
tags = BertForTokenClassification.from_pretrained("bert", config=config)(**batch).logits
decoder = AutoModelForCausalLM.from_pretrained("llama")
scores = decoder(batch.input_ids).logits
written = decoder.generate(batch.input_ids, max_new_tokens=2, do_sample=True, num_return_sequences=3)
named = LlamaForCausalLM.from_pretrained("llama")
named.resize_token_embeddings(33, mean_resizing=False)
more = named(batch.input_ids).logits
"""


@pytest.mark.parametrize("is_local", [True, False])
def test_models_with_and_without_their_config(hub, tmp_path, is_local):
    shapes = {"states": "[2, T, hidden_size]", "pooled": "[2, hidden_size]", "head": "[2, 4]", "loss": "[]"}
    shapes |= {"logits": "[2, 3]", "tags": "[2, T, 3]", "scores": "[2, T, vocab_size]", "more": "[2, T, 33]"}
    assert_followed(hub if is_local else tmp_path, MODELS, hub, **shapes, inner=shapes["states"], written="[6, length]")


WRONG_HEAD = HEAD.format("BertModel") + (
    'y = nn.Linear(768, 2)(BertModel.from_pretrained("bert")(torch.zeros(2, 5).long()).pooler_output)'
)


def test_a_head_of_another_width_is_an_error_only_if_the_config_says_so(hub, tmp_path):
    assert "config.json" in assert_caught(hub, WRONG_HEAD)
    assert report_in(tmp_path, WRONG_HEAD.replace("768", "12")).diagnostics == ()


def test_a_checkpoint_in_the_cache_is_read(hub, tmp_path, monkeypatch):
    repository = tmp_path / "hub" / "models--someone--tiny"
    shutil.copytree(hub / "bert", repository / "snapshots" / ("a" * 40))
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("a" * 40)
    real = transformers.AutoConfig.from_pretrained("someone/tiny", cache_dir=tmp_path / "hub", local_files_only=True)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    (error,) = report_in(tmp_path / "project", WRONG_HEAD.replace('"bert"', '"someone/tiny"')).diagnostics
    assert f"gets {real.hidden_size}" in error.message


@pytest.mark.parametrize("text", ["{", "[]", '{"id2label": {"x": 1}}', "[" * 100_000], ids=len)
def test_a_broken_config_costs_only_its_sizes(tmp_path, text):
    (tmp_path / "bert").mkdir()
    (tmp_path / "bert" / "config.json").write_text(text)
    report = report_in(tmp_path, HEAD.format("AutoModel") + WRONG_HEAD.splitlines()[-1].replace("Bert", "Auto"))
    assert (report.diagnostics, report.hints[-1].label.text) == ((), "Tensor[2, 2]")


@pytest.mark.parametrize("cls", ["AutoModel", "BertModel"])
def test_a_function_has_hints_without_a_program(tmp_path, cls):
    source = f"""
class Net(nn.Module):
    def __init__(self, name, classes):
        super().__init__()
        self.encoder = {cls}.from_pretrained(name)
        self.head = nn.Linear(self.encoder.config.hidden_size, classes)

    def forward(self, input_ids, attention_mask):
        return self.head(self.encoder(input_ids, attention_mask=attention_mask).last_hidden_state[:, 0])
"""
    assert report_in(tmp_path, HEAD.format(cls) + source).hints[-1].label.text == "Tensor[batch, classes]"


def test_a_trainer_feeds_its_model(hub):
    source = """
class Texts(Dataset):
    def __init__(self):
        self.encodings = tokenizer(texts, max_length=7, **fixed)

    def __len__(self):
        return 2

    def __getitem__(self, index):
        return {"label": 1, "unused": 0, **{key: torch.tensor(rows[index]) for key, rows in self.encodings.items()}}

class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(30, 4)

    def forward(self, input_ids, labels):
        logits = self.embed(input_ids).mean(1)
        return nn.functional.cross_entropy(logits, labels), logits

arguments = TrainingArguments("out", max_steps=1, per_device_train_batch_size=2, report_to=[], save_strategy="no")
Trainer(Net(), arguments, train_dataset=Texts()).train()
"""
    source = HEAD.format("AutoTokenizer, Trainer, TrainingArguments") + TOKENS + source
    assert_followed(hub, source, logits="[B, 4]", input_ids="[B, 7]", labels="[B]")


PROCESSORS = {
    "ViTImageProcessor": {"size": {"height": 12, "width": 10}},
    "DeiTImageProcessor": {"size": {"height": 16, "width": 16}, "crop_size": {"height": 12, "width": 10}},
    "BeitImageProcessor": {"size": {"height": 12, "width": 10}, "do_center_crop": False},
    "BitImageProcessor": {"size": {"shortest_edge": 16}, "crop_size": {"height": 12, "width": 10}},
    "CLIPImageProcessor": {"size": {"shortest_edge": 16}, "crop_size": {"height": 12, "width": 10}},
    "SiglipImageProcessor": {"size": {"height": 12, "width": 10}},
    "BlipImageProcessor": {"size": {"height": 12, "width": 10}},
    "SegformerImageProcessor": {"size": {"height": 12, "width": 10}},
    "ConvNextImageProcessor": {"size": {"shortest_edge": 12}},
    "MobileNetV2ImageProcessor": {"size": {"shortest_edge": 16}, "crop_size": {"height": 12, "width": 10}},
    "WhisperFeatureExtractor": {"feature_size": 8, "chunk_length": 1},
    "Wav2Vec2FeatureExtractor": {},
}


def test_processors(tmp_path):
    lines = [HEAD.format("AutoFeatureExtractor, AutoImageProcessor, AutoProcessor")]
    for name, settings in PROCESSORS.items():
        getattr(transformers, name)(**settings).save_pretrained(tmp_path / name)
        auto, sample = ("ImageProcessor", "(20, 30, 3), np.uint8") if "Image" in name else ("FeatureExtractor", "900")
        key = "pixel_values" if "Image" in name else "input_features" if "Whisper" in name else "input_values"
        lines.append(
            f'{name} = Auto{auto}.from_pretrained("{name}")([np.ones({sample})] * 2, return_tensors="pt").{key}'
        )
    tokenizer = transformers.CLIPTokenizer(vocab={"<|endoftext|>": 0, "<|startoftext|>": 1, "a</w>": 2}, merges=[])
    images = transformers.CLIPImageProcessor(**PROCESSORS["CLIPImageProcessor"])
    transformers.CLIPProcessor(images, tokenizer).save_pretrained(tmp_path / "both")
    lines += [
        'both = AutoProcessor.from_pretrained("both")',
        'given = both(text=["a"] * 3, images=np.ones((20, 30, 3), np.uint8), return_tensors="pt", padding=True)',
        "pixels, ids = given.pixel_values, given.input_ids",
    ]
    report = assert_followed(tmp_path, "\n".join(lines), ids="[3, T]")
    assert {hint.name for hint in report.hints if hint.label.complete} >= {*PROCESSORS, "pixels"}
    numbers = [hint for hint in report.hints if "Image" in hint.name and hint.label.axes[:3] != ("2", "3", "12")]
    assert numbers == []


def test_a_data_set_keeps_the_columns_that_are_added(hub):
    source = """
from dataclasses import dataclass
from datasets import load_dataset
from peft import LoraConfig, get_peft_model

@dataclass
class Options:
    steps: int = 4

(options,) = HfArgumentParser(Options).parse_args_into_dataclasses(["--steps", "6"])
raw = load_dataset("json", data_files="rows.json", cache_dir="cache")
data = raw.map(lambda rows: tokenizer(rows["text"], max_length=options.steps, **fixed), batched=True)
data = data.remove_columns("text").rename_column("label", "labels").with_format("torch")
model = AutoModelForSequenceClassification.from_pretrained("bert", num_labels=3)
model = get_peft_model(model, LoraConfig(task_type="SEQ_CLS"))
for rows in DataLoader(data["train"].shuffle(), batch_size=2):
    ids = rows["input_ids"]
    logits = model(**{key: value.to("cpu") for key, value in rows.items()}).logits
ragged = raw["train"].map(lambda row: tokenizer(row["text"]), remove_columns=["text"])
padded = next(iter(DataLoader(ragged, batch_size=2, collate_fn=DataCollatorWithPadding(tokenizer))))["input_ids"]
"""
    (hub / "rows.json").write_text('{"text": "a b", "label": 0}\n{"text": "c", "label": 2}\n')
    names = "AutoModelForSequenceClassification, AutoTokenizer, DataCollatorWithPadding, HfArgumentParser"
    assert_followed(hub, HEAD.format(names) + TOKENS + source, ids="[B, steps]", logits="[B, 3]", padded="[B, T]")


def test_unpacking_an_output_gives_its_keys(hub):
    line = '_, pooled = BertModel.from_pretrained("bert")(torch.zeros(2, 5).long())\nnn.Dropout()(pooled)'
    assert "the string `pooler_output`" in assert_caught(hub, HEAD.format("BertModel") + line)


@pytest.mark.parametrize(("cls", "severity"), [("BertModel", "error"), ("AutoModel", "warning")])
def test_a_sample_that_keeps_its_axis_is_reported_without_a_config(hub, tmp_path, cls, severity):
    source = f"""
lines = open("lines.txt").readlines()
samples = [tokenizer(line, max_length=7, return_tensors="pt", **fixed).input_ids for line in lines]
for ids in DataLoader(samples, batch_size=2):
    {cls}.from_pretrained("bert")(ids)
"""
    source = HEAD.format(f"AutoTokenizer, {cls}") + TOKENS + source
    (hub / "lines.txt").write_text("a b\nc\n")
    report = report_in(tmp_path, source)
    assert {hint.name: hint.label.text for hint in report.hints}["ids"] == "Tensor[B, 1, 7]"
    assert [(each.span.line in run_in(hub, source).failures[0][0], each.severity) for each in report.diagnostics] == [
        (True, severity)
    ]


def test_each_task_without_a_config(hub, tmp_path):
    small = {"hidden_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 4}
    transformers.ViTModel(transformers.ViTConfig(**small, image_size=16)).save_pretrained(hub / "vit")
    t5 = transformers.T5Config(vocab_size=9, d_model=4, d_ff=4, num_layers=1, num_heads=1, decoder_start_token_id=0)
    transformers.T5Model(t5).save_pretrained(hub / "t5")
    source = """
import torch
import transformers as T
ids = torch.zeros(2, 5).long()
masked = T.AutoModelForMaskedLM.from_pretrained("bert")(ids, labels=ids)[1]
tags = T.AutoModelForTokenClassification.from_pretrained("bert", num_labels=3)(ids)["logits"]
starts, ends = T.AutoModelForQuestionAnswering.from_pretrained("bert")(ids)[:2]
choices = T.AutoModelForMultipleChoice.from_pretrained("bert")(ids[None]).logits
targets = T.AutoModelForSeq2SeqLM.from_pretrained("t5")(ids, labels=torch.zeros(2, 3).long()).logits
classes = T.AutoModelForImageClassification.from_pretrained("vit")(torch.zeros(4, 3, 16, 16)).logits
"""
    shapes = {"masked": "[2, 5, vocab_size]", "tags": "[2, 5, 3]", "ends": "[2, 5]", "choices": "[1, 2]"}
    assert_followed(tmp_path, source, hub, **shapes, targets="[2, 3, vocab_size]", classes="[4, num_labels]")


def test_the_parameters_of_a_checkpoint_are_counted(hub):
    source = (
        HEAD.format("AutoModelForCausalLM") + 'AutoModelForCausalLM.from_pretrained("llama")(torch.ones(1, 2).long())'
    )
    path = str(hub / "count.py")
    count = opened(source, path, search_paths=PACKAGES).summary(path).calls[0].model.parameters
    real = transformers.AutoModelForCausalLM.from_pretrained(hub / "llama")
    assert (count.known, count.lost) == (real.num_parameters(), None)


def test_a_model_of_unknown_kind_takes_only_tokens_for_tokens():
    report = report_of(
        """
        import torch
        from transformers import AutoModel

        def encode(name, input_ids, pixels):
            model = AutoModel.from_pretrained(name)
            B, C, H, W = pixels.shape
            text = model(input_ids).last_hidden_state
            image = model(pixels).last_hidden_state
            sound = model(torch.zeros(2, 16000)).last_hidden_state
        """,
        search_paths=sys.path,
    )
    assert not report.diagnostics
    assert shapes_of(report)["text"].endswith("hidden_size]")
    assert shapes_of(report).keys().isdisjoint(["image", "sound"])
