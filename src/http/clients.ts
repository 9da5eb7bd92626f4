import type { ServeConfig } from '../config.ts';
import { keptSecret } from '../config/secrets.ts';
import { Failure } from '../core/failure.ts';
import type { OAuthClient } from '../oauth/clients.ts';

/** The main client, generated as far as it is not set, and then the reader if there is one. */
export async function oauthClients(config: ServeConfig): Promise<[main: OAuthClient, ...OAuthClient[]]> {
  const { http, secretsFile } = config;
  const main = {
    id: http.client.id ?? (await keptSecret(secretsFile, 'MCP_OAUTH_CLIENT_ID')),
    secret: http.client.secret ?? (await keptSecret(secretsFile, 'MCP_OAUTH_CLIENT_SECRET')),
    reader: false,
  };
  if (!http.readerClient) return [main];

  // The check of the settings cannot see the secrets that were generated.
  const stronger = {
    MCP_OAUTH_CLIENT_SECRET: main.secret,
    MCP_TOKEN_SIGNING_KEY: config.signingKey ?? (await keptSecret(secretsFile, 'MCP_TOKEN_SIGNING_KEY')),
  };
  for (const [name, secret] of Object.entries(stronger)) {
    if (secret !== http.readerClient.secret) continue;
    throw new Failure(
      'bad_settings',
      `MCP_READER_CLIENT_SECRET must differ from ${name} in ${secretsFile}, which opens every endpoint.`,
      'Give the reader a secret of its own; "openssl rand -hex 32" makes one.',
    );
  }
  return [main, { ...http.readerClient, reader: true }];
}
