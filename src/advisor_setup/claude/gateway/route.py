"""Where the client's requests go and what they carry. Observed on 2.1.358, but for the TLS variables."""

import os
import re
import ssl
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from ipaddress import ip_address
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import httpx2

from advisor_setup.claude.client.process import output_of
from advisor_setup.claude.client.program import folder_for
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.redaction import public_url

KEY_HELPER = "apiKeyHelper"
HELPER_SECONDS = 60
CUSTOM_HEADERS = "ANTHROPIC_CUSTOM_HEADERS"
EXTRA_CA = "NODE_EXTRA_CA_CERTS"
CLIENT_CERT = "CLAUDE_CODE_CLIENT_CERT"
CLIENT_KEY = "CLAUDE_CODE_CLIENT_KEY"
PASSPHRASE = "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE"
# The client takes the first of these for every URL, whatever its scheme.
PROXIES = ("https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY")
NO_PROXIES = ("no_proxy", "NO_PROXY")

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_HEADER_VALUE = re.compile(r"[\t -~]*")
# The probe sets these itself.
_RESERVED_HEADERS = ("anthropic-beta", "content-length", "transfer-encoding")


Hindrance = Literal[
    "no-gateway", "unseen", "unloaded", "untrusted", "cloud", "login", "no-credential", "malformed",
    "helper-failed", "bad-header", "bad-proxy", "bad-ca", "bad-certificate",
]  # fmt: skip


class NotSent(Exception):
    """Why the route cannot be tried."""

    def __init__(self, reason: Hindrance, **params: object) -> None:
        self.reason, self.params = reason, params


class Route(NamedTuple):
    url: httpx2.URL
    headers: Mapping[str, str]
    credentials: Sequence[str]
    """The variables whose values are in `headers`."""
    proxy: httpx2.URL | None
    tls: Callable[[], ssl.SSLContext]
    secrets: Sequence[str]

    @property
    def endpoint(self) -> str:
        return str(self.url.copy_with(userinfo=b"")).rstrip("/") + "/v1/messages?beta=true"

    @property
    def exposed(self) -> bool:
        """Whether credentials would leave this machine unencrypted."""
        hops = [self.url, self.proxy] if self.proxy else [self.url]
        return self.url.scheme == "http" and not all(_is_loopback(hop.host) for hop in hops)


def shown(url: httpx2.URL) -> str:
    return public_url(str(url)).rstrip("/")


def parse_url(text: str) -> httpx2.URL | None:
    """None unless a path can be added to it: the client appends its own even to a query."""
    text = text.strip()
    with suppress(httpx2.InvalidURL, ValueError):
        url = httpx2.URL(text)
        url.raw_host.decode().encode("idna")  # as the resolver will: it raises on an empty or long label
        # An "@" further on is a password with a "/" in it, and the host is then not the one meant.
        stray = re.search(r"[\s?#]", text) or "@" in url.path
        if url.scheme in ("http", "https") and url.host and (url.port or 0) in range(2**16) and not stray:
            return url
    return None


def run_key_helper(snapshot: Snapshot) -> str:
    """What `apiKeyHelper` prints, run by the shell as the client runs it."""
    trusted = snapshot.trusted_part()
    names = {name for layer in trusted.active if layer.path for name in layer.env}
    env = {**snapshot.env, **{name: found.value for name in names if (found := trusted.variable(name))}}
    shell = ["cmd.exe", "/d", "/s", "/c"] if os.name == "nt" else ["/bin/sh", "-c"]
    with suppress(OSError, ValueError):
        if helper := trusted.setting(KEY_HELPER):
            code, output = output_of([*shell, helper.value], env, folder_for(snapshot), HELPER_SECONDS)
            if not code and output.strip():
                return output.decode().strip()
    raise NotSent("helper-failed", seconds=HELPER_SECONDS)


def find_route(snapshot: Snapshot, url: httpx2.URL, cwd: Path, helper_key: str = "") -> Route:
    """Nothing that an untrusted project says is used."""
    trusted = snapshot.trusted_part()
    names = (var.API_KEY, var.AUTH_TOKEN, CUSTOM_HEADERS, EXTRA_CA, CLIENT_CERT, CLIENT_KEY, PASSPHRASE)
    env = {
        name: value
        for name in (*names, *PROXIES, *NO_PROXIES)
        if (found := trusted.variable(name)) and (value := found.value.strip())
    }
    both = {"authorization": f"Bearer {helper_key}", "x-api-key": helper_key} if helper_key else {}
    sent = [*((KEY_HELPER, *header) for header in both.items()), *_credential_headers(env)]
    for variable, name, value in sent:
        if not (_HEADER_NAME.fullmatch(name) and _HEADER_VALUE.fullmatch(value)):
            raise NotSent("bad-header", variable=variable)
    basic = b64encode(f"{url.username}:{url.password}".encode()).decode()
    headers = {"authorization": f"Basic {basic}"} if url.userinfo else {}
    headers |= {name: value for _, name, value in sent}
    proxy = _proxy(env, url)
    logins = [part for hop in (url, proxy) if hop for part in (hop.username, hop.password)]
    private_path = [part for part in url.path.split("/") if part not in shown(url)]
    # The user's files are checked now. The system's store is slow to load, and waits for a request.
    _with_certificates(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), env, cwd)
    return Route(
        url=url,
        headers=headers,
        credentials=list(dict.fromkeys(variable for variable, _, _ in sent)),
        proxy=proxy,
        tls=cache(lambda: _with_certificates(httpx2.create_ssl_context(trust_env=False), env, cwd)),
        secrets=[*(value.removeprefix("Bearer ") for _, _, value in sent), *logins, *private_path],
    )


def _credential_headers(env: Mapping[str, str]) -> Iterator[tuple[str, str, str]]:
    """Variable, header and value, weakest first. With a token and a key, the client sends both."""
    if var.AUTH_TOKEN in env:
        yield var.AUTH_TOKEN, "authorization", f"Bearer {env[var.AUTH_TOKEN]}"
    if var.API_KEY in env:
        yield var.API_KEY, "x-api-key", env[var.API_KEY]
    for line in env.get(CUSTOM_HEADERS, "").split("\n"):
        name, colon, value = (part.strip() for part in line.partition(":"))
        if colon and name.lower() not in _RESERVED_HEADERS:
            yield CUSTOM_HEADERS, name.lower(), value


def _proxy(env: Mapping[str, str], url: httpx2.URL) -> httpx2.URL | None:
    variable = next((name for name in PROXIES if name in env), None)
    exempt = " ".join(env.get(name, "") for name in NO_PROXIES).replace(",", " ").split()
    hosts = url.host, url.netloc.decode()
    if not variable or any(proxy_bypass_environment(host, {"no": each}) for host in hosts for each in exempt):
        return None
    value = env[variable]
    if proxy := parse_url(value if "://" in value else f"http://{value}"):
        return proxy
    raise NotSent("bad-proxy", variable=variable)


def _with_certificates(context: ssl.SSLContext, env: Mapping[str, str], cwd: Path) -> ssl.SSLContext:
    variable = EXTRA_CA
    try:
        if variable in env:
            context.load_verify_locations(cwd / env[variable])
        variable = CLIENT_CERT
        if variable in env:
            key = cwd / env.get(CLIENT_KEY, env[variable])
            # Without a password, even an empty one, OpenSSL would ask for it on the terminal.
            context.load_cert_chain(cwd / env[variable], key, env.get(PASSPHRASE, ""))
    except (OSError, ValueError):
        raise NotSent("bad-ca" if variable == EXTRA_CA else "bad-certificate", variable=variable) from None
    return context


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
