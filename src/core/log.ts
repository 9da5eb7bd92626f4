import { randomUUID } from 'node:crypto';
import { pino, type DestinationStream, type Logger } from 'pino';
import { isFailure } from './failure.ts';

/** Every line is `{ event, ...counts and codes }`: never a name, note text, argument, account or token. */
export type Log = Pick<Logger, 'info' | 'warn' | 'error'>;

/** One JSON object a line, with the `severity` that Cloud Logging reads. */
export function createLog(destination: DestinationStream): Log {
  return pino(
    {
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ severity: label === 'warn' ? 'WARNING' : label.toUpperCase() }) },
    },
    destination,
  );
}

/** For a command that explains every failure itself. */
export const silentLog = (): Log => createLog({ write() {} });

/** Logs where a bug was thrown and returns a reference to that line. The message is left out: it may quote a note. */
export function logBug(log: Log, error: unknown): string {
  const reference = randomUUID().slice(0, 8);
  const thrown = error instanceof Error ? error : undefined;
  const frames = thrown?.stack?.replace(thrown.message, '').match(/(?<=^\s+at ).*/gm);
  log.error({ event: 'bug', reference, type: thrown?.name, frames });
  return reference;
}

/** For work that must not fail its caller: resolves to undefined instead, and logs a bug. */
export function bestEffort<T>(work: Promise<T>, log: Log): Promise<T | undefined> {
  return work.catch((error: unknown) => {
    if (!isFailure(error)) logBug(log, error);
    return undefined;
  });
}
