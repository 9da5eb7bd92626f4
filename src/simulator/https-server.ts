import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { getCACertificates, setDefaultCACertificates } from 'node:tls';
import { generate } from 'selfsigned';
import type { SimulatedRequest } from './exchange.ts';

export interface LoopbackServer {
  origin: string;
  /** For a child process's NODE_EXTRA_CA_CERTS. This process trusts the certificate already. */
  certificateFile: string;
  close(): Promise<void>;
}

let certificate: ReturnType<typeof trustNewCertificate> | undefined;

async function trustNewCertificate(): Promise<{ key: string; cert: string; file: string }> {
  const { private: key, cert } = await generate([{ name: 'commonName', value: 'Simulated Microsoft' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }],
  });
  setDefaultCACertificates([...getCACertificates(), cert]);
  const folder = mkdtempSync(join(tmpdir(), 'simulated-microsoft-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  const file = join(folder, 'certificate.pem');
  writeFileSync(file, cert);
  return { key, cert, file };
}

/** HTTPS on a free loopback port, because MSAL refuses plain HTTP. `serve` gets each request that arrives whole. */
export async function listenOnLoopback(
  serve: (request: SimulatedRequest, response: ServerResponse) => Promise<void>,
): Promise<LoopbackServer> {
  const { key, cert, file } = await (certificate ??= trustNewCertificate());
  // Idle connections stay open, so the only resets are the ones that a test asks for.
  const server = createServer({ key, cert, keepAliveTimeout: 0 }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const origin = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;

  server.on('request', (incoming, response) => {
    const { method = 'GET', url, headers } = incoming;
    void buffer(incoming).then(
      (body) => serve({ method, url: new URL(origin + url), headers, body }, response),
      () => response.destroy(),
    );
  });

  return {
    origin,
    certificateFile: file,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
