# Starts advisor-setup for the skill. It needs only a POSIX shell, such as Git Bash on Windows.
#
#   launcher.sh look COMMAND ...   runs a command that only reads. The skill may do this without asking.
#   launcher.sh run COMMAND ...    runs any command. Claude Code asks the user first.
#   launcher.sh install            installs this plugin's copy. Claude Code asks the user first.

set -u

REFUSED=2
NOT_INSTALLED=4
NO_PYTHON=5

language=${LC_ALL:-${LC_MESSAGES:-${LANG:-}}}
previous=
for word in "$@"; do
  case $previous=$word in --lang=* | *=--lang=*) language=${word#--lang=} ;; esac
  previous=$word
done

say() {
  case $language in fr*) printf '%s\n' "$2" ;; *) printf '%s\n' "$1" ;; esac
}

plugin=$(CDPATH= cd -- "$(dirname -- "$0")/../../.." && pwd) || exit
version=$(sed -n 's/.*"version": *"\([^"]*\)".*/\1/p' "$plugin/.claude-plugin/plugin.json")

# Not the plugin's own data folder: an uninstall deletes that, and the monitor goes on using this Python.
if [ "${OS:-}" = Windows_NT ]; then
  venv=${LOCALAPPDATA:-$HOME/AppData/Local}/advisor-setup/venv
  programs=$venv/Scripts
else
  case ${XDG_DATA_HOME:-} in /*) venv=$XDG_DATA_HOME ;; *) venv=$HOME/.local/share ;; esac
  venv=$venv/advisor-setup/venv
  programs=$venv/bin
fi

# Git Bash would turn a text such as "/advisor is unknown" into a Windows path.
start() {
  MSYS2_ARG_CONV_EXCL='*' PYTHONIOENCODING=utf-8 exec "$@"
}

# The user's own installation comes first, unless it is too old to have `ask`.
find_program() {
  program=$(command -v advisor-setup)
  case $program in /*) "$program" ask --help >/dev/null 2>&1 && return ;; esac
  program=$programs/advisor-setup
  [ "$(cat "$venv/plugin-version" 2>/dev/null)" = "$version" ] && [ -x "$programs/python" ]
}

# -I keeps the project's files from standing in for Python's own modules.
find_python() {
  for python in python3 python py python3.15 python3.14 python3.13 python3.12 python3.11; do
    python=$(command -v "$python")
    case $python in /*) ;; *) continue ;; esac
    "$python" -I -c 'import ensurepip, tomllib, venv' >/dev/null 2>&1 && return
  done
  say "advisor-setup needs Python 3.11 or later, with its venv module, and none was found. To get it:" \
    "advisor-setup a besoin de Python 3.11 ou plus récent, avec son module venv, et aucun n'a été trouvé. Pour l'obtenir :"
  echo "  macOS            brew install python"
  echo "  Windows          winget install Python.Python.3.13"
  echo "  Debian, Ubuntu   sudo apt install python3 python3-venv"
  say "On any system, you can also download it from python.org. Then restart Claude Code, and ask again." \
    "Sur tout système, vous pouvez aussi le télécharger sur python.org. Relancez ensuite Claude Code, puis reposez votre question."
  exit $NO_PYTHON
}

offer_to_install() {
  find_python
  packages=$("$python" -I -c '
import re, sys, tomllib
needs = tomllib.load(sys.stdin.buffer)
names = needs["project"]["dependencies"] + needs["build-system"]["requires"]
print(*(re.match(r"[\w-]+", name)[0] for name in names), sep=", ", end="")' <"$plugin/pyproject.toml")
  say "advisor-setup $version is not installed yet. Nothing has been downloaded or changed. An install would:
- copy advisor-setup from this plugin into $venv (about 80 MB in all);
- download these packages and those they need (about 10 MB), from the index that your pip uses: $packages.
It changes neither your PATH nor your settings. To take it back, delete that folder." \
    "advisor-setup $version n'est pas encore installé. Rien n'a été téléchargé ni modifié. L'installation va :
- copier advisor-setup depuis ce plugin dans $venv (environ 80 Mo en tout) ;
- télécharger ces paquets et leurs dépendances (environ 10 Mo) depuis l'index qu'utilise votre pip : $packages.
Elle ne modifie ni votre PATH ni vos paramètres. Pour l'annuler, supprimez ce dossier."
  exit $NOT_INSTALLED
}

install() {
  find_python
  # An installation that still works is updated in place, so that a failed download does not break the monitor.
  if { "$programs/python" -I -m pip --version >/dev/null 2>&1 || "$python" -I -m venv --clear "$venv"; } &&
    "$programs/python" -I -m pip install --quiet --no-input --disable-pip-version-check "$plugin" &&
    echo "$version" >"$venv/plugin-version"; then
    say "advisor-setup $version is installed in $venv." "advisor-setup $version est installé dans $venv."
  else
    say "The install failed, for the reason above. It needs the network, and must be able to write to $venv. Claude Code's sandbox allows neither by default." \
      "L'installation a échoué pour la raison ci-dessus. Elle a besoin du réseau et doit pouvoir écrire dans $venv. Par défaut, le bac à sable de Claude Code ne permet ni l'un ni l'autre."
    exit 1
  fi
}

# Everything is refused that is not listed, so that a later command or option is never granted by accident.
check_only_reads() {
  case ${1:-} in ask | cost | docs | doctor | verify) ;; *) refuse "${1:-}" ;; esac
  for word in "$@"; do
    case ${word%%=*} in
      --answer | --for | --lang | --json | --help | --since | --by | --model | --advisor) ;;
      -*) refuse "${word%%=*}" ;;
    esac
  done
}

refuse() {
  case $1 in *[!a-z-]*) set -- "…" ;; esac # It may hold a secret.
  say "\`look\` does not take \`$1\`. It runs ask, cost, docs, doctor and verify, with options that only read. A text must not start with a hyphen." \
    "\`look\` n'accepte pas \`$1\`. Il lance ask, cost, docs, doctor et verify, avec des options de lecture seule. Un texte ne doit pas commencer par un tiret." >&2
  exit $REFUSED
}

case ${1:-} in
  look | run)
    mode=$1
    shift
    if [ "$mode" = look ]; then check_only_reads "$@"; fi
    find_program || offer_to_install
    start "$program" "$@"
    ;;
  install) install ;;
  *)
    echo "usage: launcher.sh look|run COMMAND ... | launcher.sh install" >&2
    exit $REFUSED
    ;;
esac
