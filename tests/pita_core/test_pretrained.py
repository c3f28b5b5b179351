import socketserver
import threading

import pytest
from transformers import AutoConfig, AutoModel, BertConfig

from pita_core.errors import PitaError
from pita_core.model.settings import ENCODERS
from pita_core.pretrained import bytes_downloaded, from_pretrained


def test_a_model_that_is_not_here_gets_a_clear_message_when_offline(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(PitaError, match="could not be downloaded"):
        from_pretrained(AutoConfig, ENCODERS["siglip2"])
    assert bytes_downloaded(ENCODERS["siglip2"]) == 0


def test_with_no_connection_the_hub_is_asked_once(monkeypatch, tmp_path):
    asked = []

    class HangingUp(socketserver.BaseRequestHandler):
        def handle(self):
            asked.append(self.request.recv(1000))

    with socketserver.TCPServer(("127.0.0.1", 0), HangingUp) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{hub.server_address[1]}/{{repo_id}}/{{revision}}/{{filename}}"
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", url)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
        with pytest.raises(PitaError, match="could not be downloaded"):
            from_pretrained(AutoConfig, ENCODERS["siglip2"])
        hub.shutdown()
    assert len(asked) == 1


def test_a_damaged_copy_of_a_model_is_named(tmp_path):
    config = BertConfig(hidden_size=4, num_hidden_layers=1, num_attention_heads=1, vocab_size=4)
    config.save_pretrained(tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(PitaError, match="is damaged"):
        from_pretrained(AutoModel, str(tmp_path))
