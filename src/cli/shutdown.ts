import { setTimeout } from 'node:timers/promises';
import { exit } from './exit.ts';

/** Both count from the signal. Cloud Run kills the process 10 s after SIGTERM. */
const DRAINED_BY_MS = 8000;
const CLOSED_BY_MS = 9500;

/** Resolves on SIGTERM or Ctrl-C. A second signal ends the process at once. */
export function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    const stop = () => {
      process.off('SIGTERM', stop).off('SIGINT', stop);
      resolve();
    };
    process.on('SIGTERM', stop).on('SIGINT', stop);
  });
}

/** As `stopSignal`, for work that takes an `AbortSignal`. */
export function abortOnStop(): AbortSignal {
  const stopping = new AbortController();
  void stopSignal().then(() => stopping.abort());
  return stopping.signal;
}

/** Gives the calls that are under way a while to finish, then closes and exits. */
export async function shutDown(drained: Promise<void>, close: () => Promise<void>): Promise<never> {
  const closed = Promise.race([drained, setTimeout(DRAINED_BY_MS)]).then(close);
  await Promise.race([closed, setTimeout(CLOSED_BY_MS)]);
  return exit(0);
}
