"""`name --llm`, against a server on loopback that answers as each test tells it to."""

import json
import logging
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

import sparklda
from sparklda.analysis.naming.by_llm import read_answer
from sparklda.analysis.naming.chat import Chat
from sparklda.errors import ConfigError, InputError, SparkldaError


def completion(content):
    return 200, {}, json.dumps({"choices": [{"message": {"content": content}}]})


class Handler(BaseHTTPRequestHandler):
    """A question takes the next of the server's `replies`. None, or none left, is a sound answer."""

    def do_GET(self):
        self.send(200, {}, json.dumps({"data": [{"id": name} for name in self.server.models]}))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append(body | {"path": self.path, "key": self.headers["Authorization"]})
        sound = completion(
            json.dumps({"name": f"Heading {len(self.server.asked)}", "description": "Of things."})
        )
        reply = self.server.replies.pop(0) if self.server.replies else None
        self.send(*(reply(json.loads(body["messages"][1]["content"])) if callable(reply) else reply or sound))

    def send(self, status, headers, text):
        self.send_response(status)
        for header in (headers | {"Content-Length": len(text.encode())}).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    for variable in ("SPARKLDA_LLM_KEY", "OPENAI_API_KEY"):
        monkeypatch.delenv(variable, raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.models, server.asked, server.replies, server.pauses = ["small"], [], [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr("urllib3.util.retry.time.sleep", server.pauses.append)
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def model(model):
    """Without a page, which each change of names would write again."""
    (model.parents[1] / "reports/index.html").unlink()
    return model


def shown(model):
    return sparklda.load_model(model).topics()


def test_answers_are_kept_and_the_users_names_stay(cli, model, server, monkeypatch, caplog):
    monkeypatch.setenv("SPARKLDA_LLM_KEY", "sesame")
    before = shown(model)
    with caplog.at_level(logging.WARNING):
        cli("name", model, "1=Mine", "--llm", server.url)
    after = shown(model)
    assert f"sending to {server.url}" in caplog.text
    assert "sentences of your documents" in caplog.text
    assert after.name.tolist() == ["Heading 1", "Mine", "Heading 3"]
    assert set(after.subject) == {f"Heading {4 + number}" for number in range(before.subject.nunique())}
    assert {*after.description, *after.subject_description} == {"Of things."}
    assert {(each["path"], each["key"], each["model"]) for each in server.asked} == {
        ("/v1/chat/completions", "Bearer sesame", "small")
    }
    assert before.summary[0][0]["text"] in server.asked[0]["messages"][1]["content"]
    server.asked.clear()
    cli("name", model, "--llm", f"{server.url}/v1/chat/completions")
    assert not server.asked
    cli("name", model, "0=")
    assert shown(model).name[0] == before.name[0]


def test_a_private_workspace_sends_no_document(cli, model, server, caplog):
    sentences = [each["text"] for summary in shown(model).summary for each in summary]

    loaded_earlier = sparklda.load_model(model)
    cli("report", model.parents[1], "--private")
    cli("name", model, "--llm", server.url)
    assert loaded_earlier.rename(llm=server.url).topics().name.str.startswith("Heading").all()
    assert sentences
    assert server.asked
    assert not any(sentence in json.dumps(server.asked) for sentence in sentences)
    assert "no document's text" in caplog.text


def test_it_waits_as_told_and_goes_on_where_it_failed(cli, model, server):
    server.replies = [(429, {"Retry-After": 7}, "busy"), (503, {}, ""), None, *[(500, {}, "broken")] * 6]
    with pytest.raises(SparkldaError, match="500: broken"):
        cli("name", model, "--llm", server.url)
    assert server.pauses[0] == 7
    assert shown(model).name.str.startswith("Heading").tolist() == [True, False, False]
    cli("name", model, "--llm", server.url)
    assert shown(model).name.tolist() == ["Heading 3", "Heading 10", "Heading 11"]


def test_an_answer_that_quotes_or_takes_a_name_is_dropped(cli, model, server):
    before = shown(model)
    server.replies = [
        lambda data: completion(json.dumps({"name": "Fine", "description": data["example sentences"][0]})),
        completion('{"name": "FINE"}'),
        completion(None),
    ]
    cli("name", model, "--llm", server.url)
    assert shown(model).name.tolist() == ["Fine", *before.name[1:]]
    assert shown(model).description.isna().all()


@pytest.mark.parametrize(
    ("reply", "error", "message"),
    [
        ((401, {}, "sesame is wrong"), InputError, "401: KEY is wrong; put its key in SPARKLDA_LLM_KEY"),
        ((307, {"Location": "/elsewhere"}, ""), InputError, "307"),
        ((404, {}, "no such model"), InputError, "check --llm"),
        ((429, {"Retry-After": 3600}, ""), SparkldaError, "a pause of 3,600 s"),
        ((200, {}, "<html>\x1b[2J"), SparkldaError, r"200: <html>\[2J"),
        ((200, {}, '{"choices": []}'), SparkldaError, "no chat completion"),
        ((200, {}, " " * (2**20 + 1)), SparkldaError, "more than 1 MiB"),
    ],
    ids=range(7),
)
def test_a_fault_is_named_and_not_tried_again(server, monkeypatch, reply, error, message):
    monkeypatch.setenv("OPENAI_API_KEY", "sesame")
    server.replies = [reply]
    with pytest.raises(error, match=message):
        Chat(server.url).answer("Name it.", "{}", {})
    assert len(server.asked) == 1


def test_options_that_a_server_refuses_are_left_out(server):
    server.replies, chat = [(400, {}, "unknown response_format")], Chat(server.url)
    assert "Heading 2" in chat.answer("Name it.", "{}", {})
    assert ["response_format" in each for each in server.asked] == [True, False]
    server.models = ["small", "large"]
    with pytest.raises(ConfigError, match=r"pass --llm-model; .* has small, large"):
        Chat(server.url).answer("Name it.", "{}", {})


def test_openais_key_is_not_for_another_server(monkeypatch):
    """Nothing is sent."""
    monkeypatch.delenv("SPARKLDA_LLM_KEY", raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", "sesame")
    assert [Chat(url)._key for url in ("https://api.openai.com/v1", "https://llm.invalid/v1")] == [
        "sesame",
        "",
    ]
    for url in ("localhost:11434", "file:///v1", "http://me:secret@localhost", "http://localhost:port"):
        with pytest.raises(ConfigError):
            Chat(url)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('```json\n{"name": "**Tides.**", "description": "Of the\\nsea."}\n```', ("Tides", "Of the sea.")),
        ('<think>{"name": "No"}</think> {"name": "sea birds"}', ("Sea birds", None)),
        ('"Sea birds"', ("Sea birds", None)),
        ("I am sorry, but I cannot help with that.", (None, None)),
        ('{"name": "<img src=x>", "description": "See https://example.org"}', (None, None)),
        ('{"name": "=SUM(A1)", "description": "\\u001b[2J"}', (None, None)),
        ('{"name": "Sea \\u202ebirds", "description": "\\ud800 birds"}', (None, None)),
        ('{"name": ["Sea"], "description": 3}', (None, None)),
        ('{"name": "Sea bi', (None, None)),
        ('{"a":' * 100_000, (None, None)),
    ],
    ids=range(10),
)
def test_an_answer_is_plain_text_or_nothing(text, expected):
    assert read_answer(text) == expected
