import sys

import pytest

from benchmarks.captions import describe
from mildml.captions import find_names, find_names_in
from mildml.errors import MildMLError

MODEL = "dslim/bert-base-NER"


@pytest.fixture(scope="module")
def model():
    pytest.importorskip("torch")
    pytest.importorskip("transformers")
    try:
        find_names("", model=MODEL)
    except MildMLError as error:
        pytest.skip(str(error))
    return MODEL


def test_the_model_shares_credits_positions_and_joining(model):
    captions = [
        "(L-R) Dr. Hanna J. Weiss and Tom van Dam visit Oslo. Weiss spoke. (AP Photo/Paul Reed)",
        "",
        "Snow on the Brooklyn Bridge",
        "Nora and Peter Quinn",
    ]
    assert [list(map(describe, people)) for people in find_names_in(captions, model=model)] == [
        ["Hanna J. Weiss<L0R1>", "Tom van Dam<L1R0>"],
        [],
        [],
        ["Nora Quinn", "Peter Quinn"],
    ]


def test_the_model_finds_a_name_that_reads_as_a_word(model):
    caption = "Sting performing with his band, and talking to Iggy Pop"
    assert "Iggy Pop" in [person.name for person in find_names(caption, model=model)]


def test_a_caption_longer_than_the_models_window(model):
    caption = "It rained all day. " * 120 + "Then Hanna Weiss arrived."
    assert [person.name for person in find_names(caption, model=model)] == ["Hanna Weiss"]


def test_a_folder_without_a_model(model, tmp_path):
    with pytest.raises(MildMLError, match="cannot be loaded"):
        find_names("Ann Lee", model=tmp_path)


def test_a_model_that_does_not_tag_people(model, tmp_path):
    from transformers import AutoTokenizer, BertConfig, BertForTokenClassification

    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = BertConfig(id2label={0: "O", 1: "B-LOC"}, **sizes)
    BertForTokenClassification(config).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(model, local_files_only=True).save_pretrained(tmp_path)
    with pytest.raises(MildMLError, match=r"no label for people \(found: LOC, O\)"):
        find_names("Ann Lee", model=tmp_path)


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(MildMLError, match=r'pip install "\.\[ner\]"'):
        find_names("Ann Lee", model="any")
