import { errorCode, Failure } from '../core/failure.ts';

/** What the disk or SQLite refused, as an outage. Any other error is a bug and comes back unchanged. */
export function diskFailure(folder: string, error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  const fromSqlite = errorCode(error) === 'ERR_SQLITE_ERROR';
  if (!fromSqlite && !('syscall' in error)) return error;
  const code = String(errorCode(error));
  const cause = fromSqlite ? error.message : code.replace(/ENOSPC|EDQUOT/, '$&: the disk is full');
  return new Failure(
    'store_unavailable',
    `The local store in ${folder} cannot be used (${cause}).`,
    /malformed|not a database/.test(cause)
      ? 'Restore store.sqlite from a backup, or move it aside to start afresh.'
      : 'Check that ONENOTE_DATA_DIR is a folder that you can write to and that the disk has room, then try again.',
    { cause: error },
  );
}
