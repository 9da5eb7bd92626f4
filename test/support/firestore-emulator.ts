import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, realpathSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';

const JAR = 'platform/cloud-firestore-emulator/cloud-firestore-emulator.jar';

/** FIRESTORE_EMULATOR_JAR, or else the jar in the Cloud SDK that `gcloud` on PATH belongs to. */
function findJar() {
  if (process.env.FIRESTORE_EMULATOR_JAR) return process.env.FIRESTORE_EMULATOR_JAR;
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, 'gcloud'))
    .filter((gcloud) => existsSync(gcloud))
    .map((gcloud) => join(realpathSync(gcloud), '../..', JAR))
    .find((jar) => existsSync(jar));
}

async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Google's emulator on loopback. Rejects, saying why, where it is not installed or does not start. */
export async function startFirestoreEmulator() {
  const jar = findJar();
  if (!jar) throw new Error('Install google-cloud-cli-firestore-emulator, or set FIRESTORE_EMULATOR_JAR.');
  const port = await freePort();
  const java = process.env.JAVA_HOME ? join(process.env.JAVA_HOME, 'bin/java') : 'java';
  const main = 'com.google.cloud.datastore.emulator.firestore.CloudFirestore';
  const jvm = ['-Duser.language=en', '-Xmx1g', '-XX:TieredStopAtLevel=1', '-cp', jar];
  const emulator = spawn(java, [...jvm, main, '--host', '127.0.0.1', '--port', `${port}`], { cwd: tmpdir() });
  const stop = () => void emulator.kill('SIGKILL');
  process.once('exit', stop);

  await new Promise<void>((resolve, reject) => {
    let output = '';
    const watch = (chunk: Buffer) => {
      output = (output + chunk.toString()).slice(-2000);
      if (output.includes('is now running')) resolve();
    };
    emulator.stdout.on('data', watch);
    emulator.stderr.on('data', watch);
    emulator.once('error', () => reject(new Error('Install Java, or set JAVA_HOME.')));
    emulator.once('close', () => reject(new Error(`It stopped with: ${output}`)));
  });
  return { host: `127.0.0.1:${port}`, stop };
}
