name: Deploy

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency: deploy

defaults:
  run:
    shell: bash

# Variables reach the steps only through the environment, so that their text is never read as shell.
env:
  GCP_PROJECT: ${{ vars.GCP_PROJECT }}
  GCP_REGION: ${{ vars.GCP_REGION }}
  GCP_IDENTITY_PROVIDER: ${{ vars.GCP_IDENTITY_PROVIDER }}
  GCP_DEPLOY_ACCOUNT: ${{ vars.GCP_DEPLOY_ACCOUNT }}
  GCP_RUNTIME_ACCOUNT: ${{ vars.GCP_RUNTIME_ACCOUNT }}
  MCP_PUBLIC_URL: ${{ vars.MCP_PUBLIC_URL }}
  MIRROR_BUCKET: ${{ vars.MIRROR_BUCKET }}
  ONENOTE_CLIENT_ID: ${{ vars.ONENOTE_CLIENT_ID }}
  # /health answers before the app has loaded, and this path only after.
  READY_PATH: /.well-known/oauth-authorization-server
  IMAGE: ${{ vars.GCP_REGION }}-docker.pkg.dev/${{ vars.GCP_PROJECT }}/onenote-mcp/server:${{ github.sha }}

jobs:
  variables:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    steps:
      - name: Require the variables
        run: |
          missing=()
          for name in GCP_PROJECT GCP_REGION GCP_IDENTITY_PROVIDER GCP_DEPLOY_ACCOUNT GCP_RUNTIME_ACCOUNT \
            MCP_PUBLIC_URL MIRROR_BUCKET ONENOTE_CLIENT_ID; do
            [[ ${!name:-} == *[![:space:]]* ]] || missing+=("$name")
          done
          if ((${#missing[@]})); then
            echo "::error::Missing repository variables: ${missing[*]}. scripts/gcp-bootstrap.sh prints their values."
            exit 1
          fi

  check:
    needs: variables
    uses: ./.github/workflows/check.yml

  deploy:
    needs: check
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build
        run: docker build --tag "$IMAGE" .
      - uses: google-github-actions/auth@v3
        with:
          project_id: ${{ vars.GCP_PROJECT }}
          workload_identity_provider: ${{ vars.GCP_IDENTITY_PROVIDER }}
          service_account: ${{ vars.GCP_DEPLOY_ACCOUNT }}
      - uses: google-github-actions/setup-gcloud@v3
      - name: Push
        run: |
          gcloud auth configure-docker "$GCP_REGION-docker.pkg.dev" --quiet
          docker push "$IMAGE"
      - name: Deploy
        env:
          VARIABLES: ${{ toJSON(vars) }}
        run: |
          # Unless the variable is set, a new service asks its owner to sign in, and one that exists stays as it is:
          # its Entra app may lack the redirect.
          services=$(gcloud run services list --region="$GCP_REGION" --filter=metadata.name=onenote-mcp --format=json)
          owner_sign_in=$(jq --raw-output --slurp 'add[0]
            | if . then (.spec.template.spec.containers[0].env[]? | select(.name == "MCP_OWNER_SIGN_IN").value) // "false"
              else "true" end' <<<"$services")

          # A file rather than a flag, because values may hold commas. It replaces the service's whole environment.
          jq --arg owner_sign_in "$owner_sign_in" '{
            ONENOTE_CLIENT_ID, MCP_PUBLIC_URL, MIRROR_BUCKET, GOOGLE_CLOUD_PROJECT: .GCP_PROJECT,
            MCP_OAUTH_CLIENT_ID: "claude", MCP_READER_CLIENT_ID: "reader",
            MCP_OWNER_SIGN_IN: (.MCP_OWNER_SIGN_IN // $owner_sign_in),
            ONENOTE_AUTHORITY, GRAPH_BASE_URL, GRAPH_REQUESTS_PER_MINUTE, GRAPH_REQUESTS_PER_HOUR,
            MCP_OAUTH_REDIRECT_URIS, MCP_READ_ONLY, MCP_REQUESTS_PER_SECOND,
            MIRROR_READ_ENABLED, MIRROR_SYNC_REQUEST_BUDGET, MIRROR_REFRESH_SECONDS,
            MIRROR_CACHE_MB, MIRROR_SECTION_FILES, MIRROR_SECTION_FILE_MAX_MB
          } | map_values(values)' <<<"$VARIABLES" >"$RUNNER_TEMP/environment.json"
          jq --raw-output 'select(.MCP_OWNER_SIGN_IN | test("true"; "i") | not)
            | "::warning::MCP_OWNER_SIGN_IN is off, so whoever can use the client secret can open the notes. See docs/deploying.md."
          ' "$RUNNER_TEMP/environment.json"

          # Cloud Run reads secrets whenever an instance starts, so "latest" would change under a running revision.
          secrets=''
          for pair in MCP_OAUTH_CLIENT_SECRET=onenote-mcp-client-secret MCP_READER_CLIENT_SECRET=onenote-mcp-reader-secret \
            MCP_TOKEN_SIGNING_KEY=onenote-mcp-signing-key MCP_KEEPALIVE_SECRET=onenote-mcp-keepalive-secret \
            MIRROR_SYNC_SECRET=onenote-mcp-sync-secret; do
            version=$(gcloud secrets versions describe latest --secret="${pair#*=}" --format='value(name)')
            secrets+=",$pair:${version##*/}"
          done

          # The server checks its callers itself. Domain-restricted sharing refuses --allow-unauthenticated, and gcloud
          # then only warns.
          gcloud run deploy onenote-mcp --region="$GCP_REGION" --image="$IMAGE" \
            --service-account="$GCP_RUNTIME_ACCOUNT" --no-invoker-iam-check \
            --startup-probe="httpGet.path=$READY_PATH,periodSeconds=1,timeoutSeconds=1,failureThreshold=120" \
            --min-instances=0 --max-instances=1 --cpu=1 --memory=1Gi --cpu-boost --timeout=300 \
            --env-vars-file="$RUNNER_TEMP/environment.json" --set-secrets="${secrets#,}" --quiet

          # A rollback pins traffic to an old revision, and a deploy alone leaves it there.
          gcloud run services update-traffic onenote-mcp --region="$GCP_REGION" --to-latest --quiet
      - name: Probe the public address
        run: |
          curl --fail --silent --show-error --max-time 30 --retry 6 --retry-all-errors \
            --output "$RUNNER_TEMP/probe.json" --url "$MCP_PUBLIC_URL$READY_PATH"
          jq --exit-status '.issuer == env.MCP_PUBLIC_URL' "$RUNNER_TEMP/probe.json"
