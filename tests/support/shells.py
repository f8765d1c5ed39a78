"""What the tests of the user's shell share."""

KILL = "CLAUDE_CODE_DISABLE_ADVISOR_TOOL"
PROFILES = {
    "bash": "home/.bashrc",
    "zsh": "home/.zshrc",
    "fish": "home/.config/fish/config.fish",
    "pwsh": "home/.config/powershell/profile.ps1",
}
ON = ("on", None)
DISABLED = ("off", "advisor-disabled")
WEAKER = ("off", "advisor-weaker-than-main")
UNCLEAR = ("unknown", "launch-unclear")


def lead(result):
    """The verdict, and the first finding."""
    return result["verdict"], next((found["id"] for found in result["findings"]), None)
