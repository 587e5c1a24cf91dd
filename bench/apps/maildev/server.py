"""MailDev, with three messages in its inbox."""

import smtplib
from collections.abc import Iterator
from contextlib import contextmanager
from email.message import EmailMessage
from pathlib import Path

import httpx2

from bench.apps.packages import from_npm
from bench.apps.servers import HOST, Server, free_port, running

MESSAGES = [
    ("accounts", "Welcome aboard", "Your account is ready."),
    ("billing", "Invoice 1042", "The amount due is 48 euros."),
    ("accounts", "Reset your password", "The link works for one hour."),
]


def install() -> Path:
    return from_npm("maildev", "maildev@3.0.0")


def refill(web_port: int, smtp_port: int) -> None:
    httpx2.delete(f"http://{HOST}:{web_port}/api/email/all", trust_env=False).raise_for_status()
    with smtplib.SMTP(HOST, smtp_port, local_hostname="localhost") as smtp:
        for day, (sender, subject, text) in enumerate(MESSAGES, 1):
            message = EmailMessage()
            message["From"], message["To"] = f"{sender}@shop.example", "ada@home.example"
            message["Subject"], message["Date"] = subject, f"{day} Mar 2024 09:00:00 +0000"
            message.set_content(text)
            message.add_alternative(f"<h1>{subject}</h1><p>{text}</p>", subtype="html")
            smtp.send_message(message)


@contextmanager
def serve(folder: Path) -> Iterator[Server]:
    web, smtp = free_port(), free_port()
    command = ["node", str(install() / "maildev/dist/bin/maildev.js")]
    # Both of its servers listen on every address unless told.
    command += ["--web-ip", HOST, "--web", str(web), "--ip", HOST, "--smtp", str(smtp)]
    with running(command, web, folder):
        yield Server(web, lambda: refill(web, smtp))
