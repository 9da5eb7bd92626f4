// For `node --test --test-global-setup`. Test processes inherit the environment that is set here.
import { offerEmulator } from './firestore-emulator.ts';
import { guardGoogleClients } from './google-guards.ts';

let stopEmulator: (() => void) | undefined;

export async function globalSetup() {
  const guard = `--import=${import.meta.resolve('./loopback-only.ts')}`;
  process.env.NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ''} ${guard}`.trim();
  await guardGoogleClients();
  if (process.env.FIRESTORE_EMULATOR_HOST) return;
  try {
    stopEmulator = await offerEmulator();
  } catch (error) {
    const reason = `The Firestore emulator is not installed. ${(error as Error).message}`;
    if (process.env.CI === 'true') throw new Error(`${reason} With CI=true its tests may not be skipped.`);
    console.warn(`${reason} Its tests are skipped.`);
  }
}

export function globalTeardown() {
  stopEmulator?.();
}
