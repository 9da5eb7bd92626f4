import { isFailure } from '../core/failure.ts';

/** The exit code by which a shell knows Ctrl-C. */
export const INTERRUPTED = 130;

const loadErrors = new Set(['ERR_MODULE_NOT_FOUND', 'MODULE_NOT_FOUND', 'ERR_DLOPEN_FAILED']);

/** Ends the process once its output is written, whatever else is still pending. */
export async function exit(code: number): Promise<never> {
  for (const stream of [process.stdout, process.stderr]) {
    await new Promise((resolve) => stream.write('', resolve));
  }
  process.exit(code);
}

/** Says what happened and what to do next, without a stack trace. */
export async function exitWithError(error: unknown): Promise<never> {
  const { code, message }: Partial<NodeJS.ErrnoException> = error instanceof Error ? error : {};
  // Whoever read the output has gone, as `head` does.
  if (code === 'EPIPE') process.exit(0);

  if (isFailure(error)) console.error(`${error.what}\n${error.next}`);
  else if (code && loadErrors.has(code)) {
    console.error(`Part of onenote-mcp could not be loaded: ${message?.split('\n')[0]}`);
    console.error('Install it again on this machine; in a checkout, run "npm ci".');
  } else {
    const [{ explain }, { createLog }] = await Promise.all([
      import('../mcp/explain.ts'),
      import('../core/log.ts'),
    ]);
    console.error(explain(error, createLog(process.stderr)));
  }
  return exit(1);
}
