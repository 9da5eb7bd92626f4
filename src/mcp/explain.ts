import { isFailure } from '../core/failure.ts';
import { logBug, type Log } from '../core/log.ts';

/** What a caller is told. A bug's own message may quote a note, so it is logged and named by reference. */
export function explain(error: unknown, log: Log): string {
  if (isFailure(error)) return error.message;
  return (
    `onenote-mcp met a bug (reference ${logBug(log, error)}). If a change was under way, check whether it took ` +
    'effect before you repeat it. Please report the log line that has this reference; it holds no note content.'
  );
}
