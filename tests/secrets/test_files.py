import pytest

from mihenk.secrets import holds_secrets

WITHHELD = """
    .env app/.env.local .env-prod .ENV_staging prod.env .env.bak .dev.vars .dev.vars.production
    .kube/config home/.docker/config.json ci/prod.kubeconfig .yarnrc.yml .npmrc .aws/credentials
    .config/gcloud/legacy/adc.json .config/gh/hosts.yml .cargo/credentials.toml .vault-token
    serviceAccountKey.json shop-firebase-adminsdk-1a2b.json client_secret_12.apps.json
    app_accessKeys.csv android/release.keystore AuthKey_AB12.p8 deploy.ppk keys/deploy_rsa id_rsa~
    terraform.tfstate.backup prod.auto.tfvars.json config/secrets.production.yml .secrets/database
    secrets/db_password.txt secrets/postgres api-key.txt .github_token .bundle/config env.production
    auth.json
"""
SHOWN = """
    .env.example .env-sample .env.local.template .env-utils.ts .env.d.ts env.ts src/secrets.py
    credentials/store.go credentials/index.ts docs/secrets.md id_rsa.pub docker/config.json
    kube/config.go k8s/service-account.yaml secrets.example.json credentials.schema.json
    locales/en/auth.json src/token.rs keystore.java config/database.yml .environment/setup.sh
    bin/reset_password secrets/README secrets/load.py requirements.txt monkey.txt
"""


@pytest.mark.parametrize("path", WITHHELD.split())
def test_a_credential_file_is_withheld(path):
    assert holds_secrets(path)


@pytest.mark.parametrize("path", SHOWN.split())
def test_source_templates_and_ordinary_settings_are_not(path):
    assert not holds_secrets(path)
