import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const LEADS_TO_GOOGLE = [
  'K_SERVICE',
  'CLOUD_RUN_JOB',
  'CLOUD_RUN_WORKER_POOL',
  'FUNCTION_NAME',
  'GCE_METADATA_IP',
  'GOOGLE_APPLICATION_CREDENTIALS',
];

let guards: ReturnType<typeof setUp> | undefined;

/**
 * Keeps Google's clients, here and in child processes, from real credentials and the real metadata server.
 * A request to the stand-in for that server fails this process. Resolves to the variables that it set.
 */
export const guardGoogleClients = () => (guards ??= setUp());

async function setUp() {
  const metadata = createServer((request, response) => {
    response.writeHead(404).end();
    throw new Error(`A Google client asked the metadata server for ${request.url}.`);
  }).unref();
  await once(metadata.listen(0, '127.0.0.1'), 'listening');
  const emptyConfig = mkdtempSync(join(tmpdir(), 'onenote-mcp-gcloud-'));
  process.once('exit', () => rmSync(emptyConfig, { recursive: true, force: true }));

  const env = {
    METADATA_SERVER_DETECTION: 'none',
    GCE_METADATA_HOST: `127.0.0.1:${(metadata.address() as AddressInfo).port}`,
    GOOGLE_CLOUD_PROJECT: 'demo-onenote-mcp',
    CLOUDSDK_CONFIG: emptyConfig,
  };
  for (const name of LEADS_TO_GOOGLE) delete process.env[name];
  Object.assign(process.env, env);
  return env;
}
