import { randomUUID } from 'node:crypto';
import { pino, type DestinationStream, type Logger } from 'pino';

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

/** Logs where a bug was thrown and returns a reference to that line. The message is left out: it may quote a note. */
export function logBug(log: Log, error: unknown): string {
  const reference = randomUUID().slice(0, 8);
  const thrown = error instanceof Error ? error : undefined;
  const frames = thrown?.stack?.replace(thrown.message, '').match(/(?<=^\s+at ).*/gm);
  log.error({ event: 'bug', reference, type: thrown?.name, frames });
  return reference;
}
