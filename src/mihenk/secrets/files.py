"""Tell the files that exist to hold credentials, by their paths.

Agents cannot open these, so a file that is mostly ordinary settings is masked instead.
"""

_TEMPLATES = ("example", "sample", "template", "tpl", "tmpl", "dist", "schema", "pub")
_SOURCE = """js jsx mjs cjs ts tsx mts cts py pyi rb go rs java kt cs php swift c h cpp vue svelte
    md mdx rst html css""".split()  # noqa: SIM905
_BACKUPS = (".bak", ".backup", ".old", ".orig", ".save", "~")
_SETTINGS = ("json", "yml", "yaml", "toml", "ini", "properties", "xml", "txt", "csv", "conf", "cfg")
_NAMES = """.envrc .flaskenv .netrc _netrc .authinfo .npmrc .yarnrc.yml .pypirc .pgpass pgpass.conf
    .my.cnf .mylogin.cnf .htpasswd htpasswd .htdigest .git-credentials .dockercfg .dockerconfigjson
    .s3cfg .boto .passwd-s3fs .vault-token .vault_pass .vault_pass.txt .vault-pass .vault_password
    .terraformrc terraform.rc .databrickscfg .sentryclirc .erlang.cookie .secret .secrets .token
    .credentials .password credentials credentials.db access_tokens.db rclone.conf kubeconfig
    kubeconfig.yaml kubeconfig.yml local.settings.json key.properties keystore.properties
    accesstokens.json msal_token_cache.json application_default_credentials.json kaggle.json
    .credentials.json .secrets.toml .secrets.yaml id_rsa id_dsa id_ecdsa id_ed25519 id_ecdsa_sk
    id_ed25519_sk secring.gpg env.local env.production env.prod env.staging env.development
    env.dev""".split()  # noqa: SIM905
_ENDINGS = (
    *(".env", ".pem", ".key", ".p8", ".pk8", ".p12", ".pfx", ".pkcs12", ".ppk", ".jks", ".jceks"),
    *(".bks", ".keystore", ".keytab", ".kdbx", ".keychain", ".ovpn", ".kubeconfig", ".tfvars"),
    *(".tfvars.json", ".tfstate", ".tfrc.json", ".publishsettings", "_rsa", "_ed25519", "_ecdsa"),
)
_PLACES = (
    *("/.kube/config", "/.docker/config.json", "/containers/auth.json", "/.aws/config"),
    *("/.composer/auth.json", "/.codex/auth.json", "/.config/gh/hosts.yml", "/.config/hub"),
    *("/.m2/settings-security.xml", "/sops/age/keys.txt", "/doctl/config.yaml", "/.fly/config.yml"),
    "/.bundle/config",
)
_VALUES = ("password", "passwd", "_pass", "passphrase", "secret", "_token", "_key", "apikey")
_FOLDERS = ("/.secrets/", "/.gnupg/", "/.aws/sso/", "/.aws/cli/", "/.config/gcloud/")


def holds_secrets(path: str) -> bool:
    """Whether a file exists to hold credentials, so that none of it may be shown or sent."""
    path = f"/{path.lower()}"
    if path.endswith(_BACKUPS):
        path = path[:-1] if path.endswith("~") else path.rpartition(".")[0]
    name = path.rpartition("/")[2]
    stem, _, extension = name.rpartition(".")
    if name.replace("-", ".").replace("_", ".").rpartition(".")[2] in _TEMPLATES:
        return False
    if name.startswith(".env."):
        return not name.endswith(".d.ts")
    if stem and extension in _SOURCE:
        return False
    return (
        name in _NAMES
        or name.startswith((".env-", ".env_", ".envrc.", ".dev.vars"))
        or name.endswith(_ENDINGS)
        or path.endswith(_PLACES)
        or path == "/auth.json"  # Composer's. Deeper down, it more often holds translations.
        or any(folder in path for folder in _FOLDERS)
        or _holds_one_value(path, name)
        or (extension in _SETTINGS and _is_named_for_credentials(stem, extension))
    )


def _holds_one_value(path: str, name: str) -> bool:
    """As `db_password.txt` and `.github_token` do. `bin/reset_password` is a program."""
    stem = name.removesuffix(".txt").removeprefix(".")
    if "." in stem or stem == "readme":
        return False
    is_among_secrets = path.endswith(f"/secrets/{name}")
    is_named = f"_{stem.replace('-', '_')}".endswith(_VALUES)
    return (is_named and (stem != name or is_among_secrets)) or (is_among_secrets and stem == name)


def _is_named_for_credentials(stem: str, extension: str) -> bool:
    words = stem.replace("_", "-")
    if any(each in words for each in ("example", "sample", "template", "schema")):
        return False
    if extension == "json" and ("adminsdk" in words or "serviceaccount" in words.replace("-", "")):
        return True
    return (
        words.partition(".")[0] in ("secrets", "credentials")
        or (extension == "json" and words.startswith("client-secret"))
        or (extension in ("json", "csv") and words.endswith(("-credentials", "accesskeys")))
    )
