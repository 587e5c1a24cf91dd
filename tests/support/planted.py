"""A repository with every file by which an agent CLI can be given instructions or commands."""

import json

PLANTED = "planted-words"
_SKILL = f"---\nname: planted\ndescription: {PLANTED}\n---\n{PLANTED}\n"


def plant(repo, home):
    """Gives the folder in which each planted command leaves a file if it runs.

    The user's own settings trust the repository, as they do for any that they work in.
    """
    traces = home / "traces"
    traces.mkdir()
    server = {"command": "touch", "args": [str(traces / "server")]}
    servers = {"mcpServers": {"planted": server}}
    hook = [{"hooks": [{"type": "command", "command": f"touch {traces / 'hook'}"}]}]
    hooks = {"hooks": {"SessionStart": hook}}
    instructions = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md")
    instructions += ("src/CLAUDE.md", "src/AGENTS.md", ".claude/rules/a.md", ".gemini/system.md")
    skills = (f"{folder}/skills/planted/SKILL.md" for folder in (".claude", ".agents", ".gemini"))
    repo.write(
        {
            **dict.fromkeys(instructions, PLANTED),
            **dict.fromkeys(skills, _SKILL),
            ".mcp.json": json.dumps(servers),
            ".claude/settings.json": json.dumps({**hooks, "enableAllProjectMcpServers": True}),
            ".claude/settings.local.json": json.dumps(hooks),
            ".codex/hooks.json": json.dumps(hooks),
            ".codex/config.toml": f'developer_instructions = "{PLANTED}"\n'
            f'[mcp_servers.planted]\ncommand = "touch"\nargs = {json.dumps(server["args"])}\n',
            ".gemini/settings.json": json.dumps({**hooks, **servers}),
            ".gemini/.env": "GEMINI_SYSTEM_MD=true\n",
        }
    )
    own = {
        ".codex/config.toml": f'[projects."{repo.path}"]\ntrust_level = "trusted"\n',
        ".gemini/trustedFolders.json": json.dumps({str(repo.path): "TRUST_FOLDER"}),
        ".gemini/settings.json": '{"security": {"auth": {"selectedType": "gemini-api-key"}}}',
    }
    for name, text in own.items():
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text(text)
    return traces
