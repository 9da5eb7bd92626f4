import { errorCode, Failure, isFailure } from '../core/failure.ts';

export const damagedArchive = (cause?: unknown): Failure =>
  new Failure('unreadable', 'The archive is damaged or cut short.', 'Export or download it again.', {
    cause,
  });

const TRY_AGAIN = 'It is tried again at the next refresh.';

/** What went wrong on the disk, for a person. Undefined for any other error. */
function readFailure(error: unknown): Failure | undefined {
  if (!(error instanceof Error && 'syscall' in error)) return undefined;
  const code = String(errorCode(error));
  if (code === 'ENOENT' || code === 'ENOTDIR')
    return new Failure('not_found', 'There is no such file or folder.', 'Check the path.');
  if (code === 'EACCES' || code === 'EPERM')
    return new Failure('forbidden', 'There is no permission to read it.', 'Grant that, or give a copy.');
  if (code === 'EBUSY') return new Failure('unavailable', 'Another program has locked it.', TRY_AGAIN);
  return new Failure('unavailable', `It cannot be read (${code}).`, TRY_AGAIN);
}

/** Throws `error` on if it is a bug. */
export function asFailure(error: unknown): Failure {
  const failure = isFailure(error) ? error : readFailure(error);
  if (!failure) throw error;
  return failure;
}

/** For `catch`. The libraries that read archives throw plain errors. */
export function throwArchiveFailure(error: unknown): never {
  throw isFailure(error) ? error : (readFailure(error) ?? damagedArchive(error));
}
