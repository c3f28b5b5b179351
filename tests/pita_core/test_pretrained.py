import pytest
from transformers import AutoConfig

from pita_core.errors import PitaError
from pita_core.model.settings import ENCODERS
from pita_core.pretrained import bytes_downloaded, from_pretrained


def test_a_model_that_is_not_here_gets_a_clear_message_when_offline(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(PitaError, match="could not be downloaded"):
        from_pretrained(AutoConfig, ENCODERS["siglip2"])
    assert bytes_downloaded(ENCODERS["siglip2"]) == 0
