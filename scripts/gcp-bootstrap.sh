#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=scripts/shell/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/shell/common.sh"

usage() {
  cat <<'TEXT'
Prepares a Google Cloud project for onenote-mcp on Cloud Run. Safe to run again: it creates what is missing,
brings settings up to date and never replaces a secret.

Usage: scripts/gcp-bootstrap.sh --project ID [options]

  --project ID           A project with billing, used for nothing else.
  --repo OWNER/NAME      The GitHub repository that may deploy, capitals as on GitHub. Default: this clone's origin.
  --region REGION        For the service and all its data. Default: us-central1.
  --alert-email ADDRESS  Who is told of a dead sign-in. Default: the account that gcloud uses.
  --dry-run              Print each change instead of making it. The project is still read.
TEXT
}

readonly service=onenote-mcp
project='' repo='' region=us-central1 alert_email=''

# gcloud would otherwise copy its requests into a log file, and wait on questions that nobody sees.
export CLOUDSDK_CORE_DISABLE_FILE_LOGGING=true CLOUDSDK_CORE_DISABLE_PROMPTS=true

read_options() {
  parse_options 'project repo region alert-email' '' "$@"
  need gcloud 'Get it from https://cloud.google.com/sdk/docs/install, then run "gcloud auth login".'
  need openssl 'It generates the secrets.'
  [[ $repo ]] || repo=$(git remote get-url origin 2>/dev/null) || true
  repo=${repo#*github.com[:/]} repo=${repo%/} repo=${repo%.git}
  [[ $alert_email ]] || alert_email=$(gcloud config get account 2>/dev/null) || true

  # These values end up inside filters and conditions, so nothing but their own alphabet may pass.
  local faults=()
  [[ $project =~ ^[a-z][a-z0-9-]{4,28}[a-z0-9]$ ]] ||
    faults+=('--project must be a project id, like my-notes-123; "gcloud projects list" shows yours.')
  [[ $repo =~ ^[A-Za-z0-9_-]+/[A-Za-z0-9_.-]+$ ]] || faults+=('--repo must be a GitHub repository, like OWNER/NAME.')
  [[ $region =~ ^[a-z]+-[a-z]+[0-9]+$ ]] || faults+=('--region must be a region, like europe-west1.')
  [[ $alert_email =~ ^[A-Za-z0-9._%+\'-]+@[A-Za-z0-9.-]+$ && $alert_email != *.gserviceaccount.com ]] ||
    faults+=("--alert-email must be a person's email address.")
  ((${#faults[@]} == 0)) || fail "$(printf '%s\n' "${faults[@]}")"
}

name_things() {
  export CLOUDSDK_CORE_PROJECT=$project
  number=$(gcloud projects describe "$project" --format='value(projectNumber)') ||
    fail "The project $project cannot be read. Check its id, and sign in as its owner with \"gcloud auth login\"."
  public_url=https://$service-$number.$region.run.app
  bucket=$project-$service
  runtime_account=$service-runtime@$project.iam.gserviceaccount.com
  deploy_account=$service-deploy@$project.iam.gserviceaccount.com
  pool=projects/$number/locations/global/workloadIdentityPools/$service
}

exists() { gcloud "$@" >/dev/null 2>&1; }

# A failed listing stops the script, so that nothing is made twice. A dry run goes on: its APIs may still be off.
list() { gcloud "$@" || $dry_run; }

# grant ACCOUNT ROLE GROUP... RESOURCE
grant() {
  change_patiently gcloud "${@:3:$#-3}" add-iam-policy-binding "${!#}" --member="$1" --role="roles/$2" \
    --condition=None
}

enable_apis() {
  step 'APIs'
  change gcloud services enable \
    {artifactregistry,cloudresourcemanager,cloudscheduler,firestore,iam,iamcredentials}.googleapis.com \
    {logging,monitoring,run,secretmanager,storage,sts}.googleapis.com
}

set_up_accounts() {
  step 'Service accounts'
  local role
  for role in runtime deploy; do
    exists iam service-accounts describe "$service-$role@$project.iam.gserviceaccount.com" ||
      change gcloud iam service-accounts create "$service-$role" --display-name="$service $role"
  done
  # On the project, because the service does not exist yet. No lesser role can open a service to the public.
  grant "serviceAccount:$deploy_account" run.admin projects "$project"
  grant "serviceAccount:$deploy_account" iam.serviceAccountUser iam service-accounts "$runtime_account"
}

set_up_firestore() {
  step 'Firestore'
  if exists firestore databases describe --database='(default)'; then
    change gcloud firestore databases update --database='(default)' --enable-pitr
  else
    change gcloud firestore databases create --database='(default)' --location="$region" \
      --type=firestore-native --enable-pitr --delete-protection
  fi
  # Large text that is never queried.
  local field
  for field in {records,transcripts,trash,changes,versions}/body tokencache/{cache,previousCache}; do
    change_patiently gcloud firestore indexes fields update "${field#*/}" --collection-group="${field%/*}" \
      --disable-indexes --async
  done
  grant "serviceAccount:$runtime_account" datastore.user projects "$project"
}

set_up_bucket() {
  step 'Bucket'
  local own private=(--uniform-bucket-level-access --public-access-prevention)
  # Listed, not described: bucket names are global, and notes must not go into a stranger's open bucket.
  own=$(list storage buckets list --format='value(name)')
  if grep -qxF "$bucket" <<<"$own"; then
    change gcloud storage buckets update "gs://$bucket" "${private[@]}"
  else
    change gcloud storage buckets create "gs://$bucket" --location="$region" "${private[@]}"
  fi
  grant "serviceAccount:$runtime_account" storage.objectUser storage buckets "gs://$bucket"
}

set_up_registry() {
  step 'Artifact Registry'
  local repository=projects/$project/locations/$region/repositories/$service
  exists artifacts repositories describe "$repository" ||
    change gcloud artifacts repositories create "$service" --location="$region" --repository-format=docker
  change gcloud artifacts repositories set-cleanup-policies "$repository" --no-dry-run \
    --policy="$(dirname "${BASH_SOURCE[0]}")/gcp/image-cleanup.json"
  grant "serviceAccount:$deploy_account" artifactregistry.writer artifacts repositories "$repository"
}

set_up_federation() {
  step 'Workload Identity Federation'
  local provider=(github --location=global --workload-identity-pool="$service") verb=create-oidc
  exists iam workload-identity-pools describe "$service" --location=global ||
    change gcloud iam workload-identity-pools create "$service" --location=global
  if exists iam workload-identity-pools providers describe "${provider[@]}"; then verb=update-oidc; fi
  change_patiently gcloud iam workload-identity-pools providers "$verb" "${provider[@]}" \
    --issuer-uri=https://token.actions.githubusercontent.com \
    --attribute-mapping=google.subject=assertion.sub,attribute.repository=assertion.repository \
    --attribute-condition="assertion.repository == \"$repo\" && assertion.ref == \"refs/heads/main\""
  grant "principalSet://iam.googleapis.com/$pool/attribute.repository/$repo" iam.workloadIdentityUser \
    iam service-accounts "$deploy_account"
}

set_up_secrets() {
  step 'Secrets'
  local secret versions value
  for secret in "$service"-{client-secret,reader-secret,signing-key,keepalive-secret,sync-secret}; do
    versions=''
    if exists secrets describe "$secret"; then
      versions=$(list secrets versions list "$secret" --limit=1 --format='value(name)')
    else
      change gcloud secrets create "$secret" --replication-policy=automatic
    fi
    if [[ ! $versions ]]; then
      value=$(openssl rand -hex 32)
      change gcloud secrets versions add "$secret" --data-file=- < <(printf %s "$value")
    fi
    grant "serviceAccount:$runtime_account" secretmanager.secretAccessor secrets "$secret"
    # Shows version numbers, for the deploy to pin, and no value.
    grant "serviceAccount:$deploy_account" secretmanager.viewer secrets "$secret"
  done
}

# schedule NAME CRON PATH RETRIES HEADER SECRET
schedule() {
  local job=("$service-$1" --location="$region") verb=create headers=--headers value=''
  if exists scheduler jobs describe "${job[@]}"; then verb=update headers=--update-headers; fi
  $dry_run || value=$(gcloud secrets versions access latest --secret="$service-$6")
  # The header goes in through stdin, where no process list or transcript shows it.
  change gcloud scheduler jobs "$verb" http "${job[@]}" --schedule="$2" --time-zone=Etc/UTC \
    --uri="$public_url$3" --http-method=post --attempt-deadline=300s --max-retry-attempts="$4" \
    --min-backoff=300s --format=none --flags-file=- \
    < <(printf "%s: {%s: '%s'}\n" "$headers" "$5" "${value//\'/\'\'}")
  printf '    with the header %s from the secret %s\n' "$5" "$service-$6"
}

set_up_jobs() {
  step 'Scheduler jobs'
  schedule keepalive '50 4 * * 1' /keepalive 3 X-Keepalive-Secret keepalive-secret
  schedule sync '*/20 * * * *' /sync 0 X-Sync-Secret sync-secret
  schedule sweep '10 3 * * *' /sync/sweep/full 1 X-Sync-Secret sync-secret
}

set_up_alert() {
  step 'Log metric and alert'
  local metric=$service-sign-in verb=create channel policy
  local events='(jsonPayload.event="graph-auth-failure" AND jsonPayload.retryable=false)'
  events+=' OR jsonPayload.event="token-cache-write-refused"'
  if exists logging metrics describe "$metric"; then verb=update; fi
  change gcloud logging metrics "$verb" "$metric" --description='A dead sign-in or a refused token cache write' \
    --log-filter="resource.type=\"cloud_run_revision\" AND resource.labels.service_name=\"$service\" AND ($events)"

  local named=(--filter="displayName=\"$metric\"" --limit=1 --format='value(name)')
  channel=$(list beta monitoring channels list "${named[@]}")
  if [[ $channel ]]; then
    change gcloud beta monitoring channels update "$channel" --update-channel-labels="email_address=$alert_email"
  else
    change gcloud beta monitoring channels create --display-name="$metric" --type=email \
      --channel-labels="email_address=$alert_email" --format='value(name)'
    channel=${output:-NEW_CHANNEL}
  fi
  policy=$(list alpha monitoring policies list "${named[@]}")
  [[ $policy ]] || change_patiently gcloud alpha monitoring policies create --notification-channels="$channel" \
    --policy-from-file="$(dirname "${BASH_SOURCE[0]}")/gcp/sign-in-alert.json"
}

print_variables() {
  if $dry_run; then step 'Dry run: nothing was changed'; else step 'Ready to deploy'; fi
  printf 'The connector will be at %s/mcp. docs/deploying.md has the next steps.\n' "$public_url"
  printf 'Set these GitHub variables, the last to the client id of your Entra app:\n\n'
  local variable
  for variable in "GCP_PROJECT=$project" "GCP_REGION=$region" "GCP_IDENTITY_PROVIDER=$pool/providers/github" \
    "GCP_DEPLOY_ACCOUNT=$deploy_account" "GCP_RUNTIME_ACCOUNT=$runtime_account" "MCP_PUBLIC_URL=$public_url" \
    "MIRROR_BUCKET=$bucket"; do
    show gh variable set "${variable%%=*}" --repo "$repo" --body "${variable#*=}"
  done
  show gh variable set ONENOTE_CLIENT_ID --repo "$repo"
  printf '\nA new deployment admits only its owner (MCP_OWNER_SIGN_IN), who signs in to Microsoft when connecting.\n'
  printf 'Let that sign-in return to the server, adding the --name of your Entra app if you chose one:\n\n'
  show scripts/entra-app.sh --public-url "$public_url"
}

read_options "$@"
name_things
trap 'echo "Stopped at the error above. Mend its cause and run the script again; what is done is kept." >&2' EXIT
enable_apis
set_up_accounts
set_up_firestore
set_up_bucket
set_up_registry
set_up_federation
set_up_secrets
set_up_jobs
set_up_alert
trap - EXIT
print_variables
