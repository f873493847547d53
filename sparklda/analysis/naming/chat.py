"""A client of any server that speaks OpenAI's chat completions, as Ollama, llama.cpp and vLLM do."""

import ipaddress
import json
import os
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, Retry

from sparklda.errors import ConfigError, InputError, SparkldaError

KEY_VARIABLE = "SPARKLDA_LLM_KEY"

_CONNECT_SECONDS, _ANSWER_SECONDS, _LONGEST_PAUSE_SECONDS = 10, 300, 120
_MOST_BYTES = 2**20
# A model that reasons first spends most of these before it answers.
_MOST_TOKENS = 2000
_COMPLETIONS = "/chat/completions"


class _Retry(Retry):
    def get_retry_after(self, response: BaseHTTPResponse) -> float | None:
        seconds = super().get_retry_after(response)
        if seconds and seconds > _LONGEST_PAUSE_SECONDS:
            raise SparkldaError(f"the server asks for a pause of {seconds:,.0f} s; run this again after that")
        return seconds


_RETRY = _Retry(
    total=5,
    connect=1,
    read=1,
    other=0,
    allowed_methods=None,
    status_forcelist=(408, 409, 429, *range(500, 600)),
    backoff_factor=0.5,
    raise_on_status=False,
)


class _RefusedError(InputError):
    """The server found fault with a request."""


class Chat:
    """Making one sends nothing."""

    def __init__(self, url: str, model: str | None = None) -> None:
        try:
            parts = urlsplit(url.strip())
            is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_sound = False
        if not is_sound:
            raise ConfigError("--llm takes a server's address, such as http://localhost:11434/v1")
        if "@" in parts.netloc:
            raise ConfigError(f"the address of --llm has a password; put the key in {KEY_VARIABLE}")
        self._base = parts._replace(path=parts.path.rstrip("/").removesuffix(_COMPLETIONS) or "/v1")
        self.server, self._model, self._is_plain = f"{parts.scheme}://{parts.netloc}", model, False
        is_local = _is_loopback(parts.hostname or "")
        # OpenAI's key is not for a stranger's server.
        takes_openai_key = is_local or self.server in (
            "https://api.openai.com",
            _server_of("OPENAI_BASE_URL"),
        )
        key = os.environ.get(KEY_VARIABLE) or (os.environ.get("OPENAI_API_KEY") if takes_openai_key else None)
        self._key = (key or "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ConfigError("the key in the environment has characters that no key has")
        self._session = requests.Session()
        # What is meant for this machine must not go by way of a proxy.
        self._session.trust_env = not is_local
        self._session.auth = self._with_key
        self._session.mount(self.server, HTTPAdapter(max_retries=_RETRY))

    @property
    def model(self) -> str:
        """The one that was named, or the server's only one."""
        if self._model is None:
            listed = self._request("/models").get("data")
            names = (
                [str(each.get("id")) for each in listed if isinstance(each, dict)]
                if isinstance(listed, list)
                else []
            )
            if len(names) != 1:
                raise ConfigError(
                    f"pass --llm-model; {self.server} has {self._quoted(', '.join(names)) or 'none'}"
                )
            self._model = names[0]
        return self._model

    def answer(self, instructions: str, data: str, schema: dict[str, Any]) -> str:
        """The text is untrusted, and need not follow the schema."""
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": data}]
        body: dict[str, Any] = {"model": self.model, "messages": messages}
        shape = {"type": "json_schema", "json_schema": {"name": "heading", "strict": True, "schema": schema}}
        options = {"temperature": 0, "max_tokens": _MOST_TOKENS, "response_format": shape}
        try:
            reply = self._request(_COMPLETIONS, body if self._is_plain else body | options)
        except _RefusedError:
            if self._is_plain:
                raise
            # Each of the options is refused by some servers or models.
            self._is_plain = True
            reply = self._request(_COMPLETIONS, body)
        match reply:
            case {"choices": [{"message": {"content": str(text)}}, *_]}:
                return text
            case {"choices": [{"message": dict()}, *_]}:
                return ""
        raise SparkldaError(f"{self.server} gave no chat completion: {self._quoted(json.dumps(reply))}")

    def _request(self, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        url = self._base._replace(path=self._base.path + path).geturl()
        timeout = (_CONNECT_SECONDS, _ANSWER_SECONDS)
        try:
            # A redirect would take the documents to a server that the user was not told of.
            with self._session.request(
                "POST" if body else "GET", url, json=body, timeout=timeout, allow_redirects=False, stream=True
            ) as response:
                content = bytearray()
                for chunk in response.iter_content(2**16):
                    if len(content := content + chunk) > _MOST_BYTES:
                        raise SparkldaError(f"{self.server} answered with more than {_MOST_BYTES >> 20} MiB")
        except requests.RequestException as error:
            raise SparkldaError(
                f"{self.server} does not answer ({type(error).__name__}); is it running?"
            ) from None
        status, text = response.status_code, content.decode(errors="replace")
        said = f"{self.server} answered {path} with {status}: {self._quoted(text)}"
        if status in (401, 403):
            raise InputError(f"{said}; put its key in {KEY_VARIABLE}")
        if status in (400, 422):
            raise _RefusedError(said)
        if 300 <= status < 500 and status != 429:
            raise InputError(f"{said}; check --llm, which often ends in /v1, and --llm-model")
        try:
            if status < 300 and isinstance(reply := json.loads(text), dict):
                return reply
        except (ValueError, RecursionError):
            pass
        raise SparkldaError(said)

    def _with_key(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request

    def _quoted(self, text: str) -> str:
        """A server may repeat the key in its complaint."""
        hidden = text.replace(self._key, "KEY") if self._key else text
        return "".join(filter(str.isprintable, " ".join(hidden.split())[:300]))


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _server_of(variable: str) -> str:
    return "/".join(os.environ.get(variable, "").split("/")[:3])
