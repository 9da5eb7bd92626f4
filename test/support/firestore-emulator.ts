import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, realpathSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';

const JAR = 'platform/cloud-firestore-emulator/cloud-firestore-emulator.jar';

const onPath = (program: string) =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, program))
    .filter((path) => existsSync(path));

/** Java and the emulator's jar: FIRESTORE_EMULATOR_JAR, or else the one in the Cloud SDK that is on PATH. */
function findInstallation() {
  const { FIRESTORE_EMULATOR_JAR, JAVA_HOME } = process.env;
  const jar =
    FIRESTORE_EMULATOR_JAR ||
    onPath('gcloud')
      .map((gcloud) => join(realpathSync(gcloud), '../..', JAR))
      .find((path) => existsSync(path));
  if (!jar) throw new Error('Install google-cloud-cli-firestore-emulator, or set FIRESTORE_EMULATOR_JAR.');
  const java = JAVA_HOME ? join(JAVA_HOME, 'bin/java') : onPath('java')[0];
  if (!java) throw new Error('Install Java, or set JAVA_HOME.');
  return { java, jar };
}

async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Starts Google's emulator on loopback, and resolves to its host and port. */
async function startEmulator({ java, jar }: { java: string; jar: string }, stopped: AbortSignal) {
  const port = await freePort();
  const main = 'com.google.cloud.datastore.emulator.firestore.CloudFirestore';
  const jvm = ['-Duser.language=en', '-Xmx1g', '-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-cp', jar];
  const emulator = spawn(java, [...jvm, main, '--host', '127.0.0.1', '--port', `${port}`], {
    cwd: tmpdir(),
    signal: stopped,
    killSignal: 'SIGKILL',
  });

  await new Promise<void>((resolve, reject) => {
    let output = '';
    const watch = (chunk: Buffer) => {
      output = (output + chunk.toString()).slice(-2000);
      if (output.includes('is now running')) resolve();
    };
    emulator.stdout.on('data', watch);
    emulator.stderr.on('data', watch);
    emulator.once('error', reject);
    emulator.once('close', () => reject(new Error(`It stopped with: ${output}`)));
  });

  // Its first write and read load many classes. On a busy machine that takes longer than the store waits.
  const document = `http://127.0.0.1:${port}/v1/projects/demo-warm-up/databases/(default)/documents/warm/up`;
  await fetch(document, { method: 'PATCH', body: '{}', headers: { 'content-type': 'application/json' } });
  await fetch(document);
  return `127.0.0.1:${port}`;
}

/**
 * Offers one emulator to all the processes of a test run, and starts it when the first of them asks.
 * Rejects, saying why, where it is not installed. Resolves to a function that stops it.
 */
export async function offerEmulator() {
  const installation = findInstallation();
  const stopping = new AbortController();
  let host: Promise<string> | undefined;
  const starter = createServer((_request, response) => {
    (host ??= startEmulator(installation, stopping.signal)).then(
      (address) => response.end(address),
      (error: Error) => response.writeHead(500).end(error.message),
    );
  }).unref();
  await once(starter.listen(0, '127.0.0.1'), 'listening');
  process.env.FIRESTORE_EMULATOR_STARTER = `http://127.0.0.1:${(starter.address() as AddressInfo).port}`;
  const stop = () => stopping.abort();
  process.once('exit', stop);
  return stop;
}

export const emulatorIsOffered = () =>
  Boolean(process.env.FIRESTORE_EMULATOR_HOST || process.env.FIRESTORE_EMULATOR_STARTER);

/** Waits until the run's emulator is up, points this process's Firestore clients at it, and resolves to its host. */
export async function useEmulator() {
  const { FIRESTORE_EMULATOR_HOST, FIRESTORE_EMULATOR_STARTER } = process.env;
  if (FIRESTORE_EMULATOR_HOST) return FIRESTORE_EMULATOR_HOST;
  if (!FIRESTORE_EMULATOR_STARTER) throw new Error('Give this test the `needsFirestore` options.');
  const response = await fetch(FIRESTORE_EMULATOR_STARTER);
  const answer = await response.text();
  if (!response.ok) throw new Error(`The Firestore emulator did not start. ${answer}`);
  return (process.env.FIRESTORE_EMULATOR_HOST = answer);
}
