#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=scripts/shell/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/shell/common.sh"

usage() {
  cat <<'TEXT'
Registers the Entra app through which onenote-mcp signs in to Microsoft. Run again, it finds the app by its name
and adds what is missing. Sign in first with "az login --allow-no-subscriptions".

Usage: scripts/entra-app.sh [options]

  --public-url URL  A deployed server's MCP_PUBLIC_URL, so that Microsoft's sign-in can return to it.
  --name NAME       The name that Microsoft's sign-in shows. Default: onenote-mcp.
  --single-tenant   Admit only your organization's accounts. Default: any work, school or personal account.
  --read-only       List only the permissions that read, for a server with MCP_READ_ONLY=true.
  --team-notebooks  Also list the permission for the notebooks of sites and groups.
  --section-files   Also list Files.Read. With it the mirror fills in minutes instead of hours, and gains OneNote's
                    reading of handwriting and pictures. It opens all your files, though the mirror reads only sections.
  --sharepoint      Also list the permissions that read SharePoint and OneDrive.
  --admin-consent   Grant the listed permissions for the whole organization. Takes an administrator.
  --dry-run         Print each change instead of making it.
TEXT
}

# Microsoft Graph and its delegated permissions have the same ids in every tenant.
readonly graph=00000003-0000-0000-c000-000000000000
readonly notes_read=371361e4-b9e2-4a3f-8315-2a301a3b0a3d notes_read_all=dfabfca6-ee36-4db2-8208-7a28381419b3
readonly notes_write=615e26af-c38a-4150-ae3e-c3b0d4cb1d6a notes_write_all=64ac0503-b4fa-45d9-b544-71a463f05da0
readonly sites_read_all=205e70e5-aba6-4c52-a976-6d2d46c48043 files_read_all=df85f4d6-205c-4ac5-a5ea-6bf408dba283
readonly files_read=10465720-29dd-4523-a11a-6a75c743c9d9
# openid, profile, offline_access and User.Read. An app that lists none of them can get "Need admin approval" even
# after an administrator's consent.
readonly sign_in=(37f7f235-527c-4136-accd-4a02d197296e 14dad69e-099b-42c9-810b-d002981feec1
  7427e0e9-2fba-42fe-b0c0-848c9e6a8182 e1fe6dd8-ba31-4d61-89e7-88639da4683d)

name=onenote-mcp public_url=''
single_tenant=false read_only=false team_notebooks=false section_files=false sharepoint=false admin_consent=false

# One value a line. Under WSL, az may be the Windows program, with its line ends.
query() { az "$@" --output tsv | tr -d '\r'; }

read_options() {
  parse_options 'name public-url' 'single-tenant read-only team-notebooks section-files sharepoint admin-consent' "$@"
  need az 'Get it from https://aka.ms/azure-cli, or follow the portal steps in docs/entra-app.md.'
  # az replaces a value that starts with @ by the contents of that file.
  [[ $name && $name != @* ]] || fail '--name must not be empty or start with @.'
  # A connector's address, pasted whole, names the same server.
  [[ $public_url =~ ^(https://[A-Za-z0-9.-]+(:[0-9]+)?)?(/|(/onenote|/sharepoint|/research)?/mcp/?)?$ ]] ||
    fail '--public-url must be an https:// address with no path. A server on localhost needs none.'
  public_url=${BASH_REMATCH[1]}
  tenant=$(query account show --query tenantId) ||
    fail 'az is not signed in. Run "az login --allow-no-subscriptions" and try again.'
  me=$(query ad signed-in-user show --query id) ||
    fail 'az is not signed in as a person. Run "az login --allow-no-subscriptions" and try again.'
}

# Entra makes the person who registers an app its owner, unless that person is an administrator.
become_owner() {
  [[ $(query ad app owner list --id "$app" --query '[].id' 2>/dev/null) == *"$me"* ]] ||
    change_patiently az ad app owner add --id "$app" --owner-object-id "$me"
}

# require_own_app REDIRECT...
# Whoever set an app up can redirect its sign-ins, so a colleague's app of the same name is not taken over. One with
# no owner is an administrator's, and is taken if it has no credential and no redirect but these.
require_own_app() {
  local owners entries entry
  owners=$(query ad app owner list --id "$app" --query '[].id')
  [[ $owners != *"$me"* ]] || return 0
  [[ ! $owners ]] || fail "An app named \"$name\" exists, and you are not its owner. Choose another --name."
  entries=$(query ad app show --id "$app" --query \
    '[publicClient.redirectUris, web.redirectUris, spa.redirectUris, passwordCredentials[].keyId, keyCredentials[].keyId][]')
  while IFS= read -r entry; do
    [[ ! $entry || " $* " == *" $entry "* ]] ||
      fail "An app named \"$name\" has no owner, and a redirect or credential that this run does not know: $entry
If the app is yours, run this and try again. Otherwise choose another --name.
$(show az ad app owner add --id "$app" --owner-object-id "$me")"
  done <<<"$entries"
}

register() {
  step 'App registration'
  # Entra ignores the port of localhost. The first is for bootstrap and stdio, the second for a local serve.
  local redirects=(http://localhost http://localhost/connect/callback) known
  [[ ! $public_url ]] || redirects+=("$public_url/connect/callback")
  local audience=AzureADandPersonalMicrosoftAccount quotes="''"
  ! $single_tenant || audience=AzureADMyOrg

  app=$(query ad app list --filter "displayName eq '${name//\'/$quotes}'" --query '[].appId')
  [[ $app != *$'\n'* ]] || fail "Several apps are named \"$name\". Delete the spare ones, or choose another --name."
  if [[ ! $app ]]; then
    change az ad app create --display-name="$name" --sign-in-audience "$audience" \
      --is-fallback-public-client true --public-client-redirect-uris "${redirects[@]}" --query appId --output tsv
    app=${output:-NEW_APP_ID} app=${app%$'\r'} listed=''
    return
  fi

  require_own_app "${redirects[@]}"
  known=$(query ad app show --id "$app" --query signInAudience)
  ! $single_tenant || [[ $known == "$audience" ]] ||
    fail "The app \"$name\" admits other accounts too. Choose another --name for a single-tenant one."
  [[ $known != AzureADMyOrg ]] || single_tenant=true
  # An update replaces the whole list of redirects, so it carries the present ones along.
  known=$(query ad app show --id "$app" --query publicClient.redirectUris)
  local uri
  while IFS= read -r uri; do
    [[ ! $uri || " ${redirects[*]} " == *" $uri "* ]] || redirects+=("$uri")
  done <<<"$known"
  change az ad app update --id "$app" --is-fallback-public-client true \
    --public-client-redirect-uris "${redirects[@]}"
  listed=$(query ad app permission list --id "$app" --query '[].resourceAccess[].id')
}

add_permissions() {
  step 'Permissions'
  local wanted=("${sign_in[@]}" "$notes_read") missing=() permission
  $read_only || wanted+=("$notes_write")
  if $team_notebooks; then
    wanted+=("$notes_read_all")
    $read_only || wanted+=("$notes_write_all")
  fi
  ! $section_files || wanted+=("$files_read")
  ! $sharepoint || wanted+=("$sites_read_all" "$files_read_all")
  for permission in "${wanted[@]}"; do
    [[ $listed == *"$permission"* ]] || missing+=("$permission=Scope")
  done
  if ((${#missing[@]})); then
    change_patiently az ad app permission add --id "$app" --api "$graph" --api-permissions "${missing[@]}"
  fi
  az ad sp show --id "$app" >/dev/null 2>&1 || change_patiently az ad sp create --id "$app"
  ! $admin_consent || change az ad app permission admin-consent --id "$app" ||
    fail 'Consent was not granted. It takes an administrator, and a new app may need a minute: run this again.'
}

print_settings() {
  if $dry_run; then step 'Dry run: nothing was changed'; else step 'Set this, then run "onenote-mcp bootstrap"'; fi
  printf 'ONENOTE_CLIENT_ID=%s\n' "$app"
  ! $single_tenant || printf 'ONENOTE_AUTHORITY=https://login.microsoftonline.com/%s\n' "$tenant"
}

read_options "$@"
register
become_owner
add_permissions
print_settings
