"""Tell the files that exist to hold credentials, by their paths."""


def holds_secrets(path: str) -> bool:
    """Whether a file exists to hold credentials, so that none of it may be shown or sent."""
    name = path.rpartition("/")[2].lower()
    if name.endswith((".example", ".sample", ".template", ".dist", ".pub")):
        return False
    return (
        name in (".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", "credentials")
        or name in (".git-credentials", "credentials.json", "secrets.json", "secrets.toml")
        or name in ("secrets.yml", "secrets.yaml", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
        or name.startswith(".env.")
        or name.endswith((".env", ".pem", ".key", ".p12", ".pfx", ".jks", ".tfvars", ".tfstate"))
    )
