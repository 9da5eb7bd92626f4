# shellcheck shell=bash
# What the shell scripts share. One that calls parse_options defines usage() first.

dry_run=false

fail() {
  printf '%s\n' "$*" >&2
  exit 1
}

step() { printf '\n== %s\n' "$*"; }

need() { command -v "$1" >/dev/null || fail "$1 is not installed. $2"; }

# parse_options 'VALUED...' 'SWITCHES...' ARGUMENT...
# Sets $some_name from `--some-name VALUE` or `--some-name=VALUE`, and to true for a switch.
parse_options() {
  local valued=" $1 " switches=" $2 dry-run " option value
  shift 2
  while (($#)); do
    option=${1%%=*}
    if [[ $1 == -h || $1 == --help ]]; then
      usage
      exit
    elif [[ $1 =~ ^--[a-z-]+$ && $switches == *" ${1#--} "* ]]; then
      value=true
    elif [[ ! $option =~ ^--[a-z-]+$ || $valued != *" ${option#--} "* ]]; then
      fail "Unknown argument: $1. Run with --help to see the options."
    elif [[ $1 == *=* ]]; then
      value=${1#*=}
    else
      [[ $# -gt 1 && $2 != --* ]] || fail "$1 needs a value. Run with --help to see the options."
      value=$2
      shift
    fi
    option=${option#--}
    printf -v "${option//-/_}" %s "$value"
    shift
  done
}

# Prints a command so that it can be pasted into a shell.
show() {
  local word line='' quote="'\\''"
  for word; do
    [[ $word =~ ^[A-Za-z0-9_./:=@,+-]+$ ]] || word="'${word//\'/$quote}'"
    line+=" $word"
  done
  printf ' %s\n' "$line"
}

# Shows a command that changes something and, unless this is a dry run, runs it. What the command prints to
# stdout is left in $output and never shown: it may hold a secret.
# shellcheck disable=SC2034
change() {
  show "$@"
  output=''
  $dry_run || output=$("$@")
}

# The same, for a change that relies on something just made. Cloud services take minutes to know of it everywhere.
change_patiently() {
  local pause
  for pause in 5 10 20 45 90 180 240; do
    change "$@" && return
    printf 'Trying again in %s seconds, in case something new is not known everywhere yet.\n' "$pause" >&2
    sleep "$pause"
  done
  change "$@"
}
