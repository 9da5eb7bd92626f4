import { Console } from 'node:console';
import { Writable } from 'node:stream';
import { isFailure, type Failure } from '../core/failure.ts';
import { runTask, type TaskInput, type TaskName, type TaskOutput } from './tasks.ts';

/** A thrown error loses its class between threads, so a `Failure` crosses as a value. */
export type Outcome<Name extends TaskName> =
  | { output: TaskOutput<Name> }
  | { failure: Pick<Failure, 'code' | 'what' | 'next'> };

// Libraries print warnings. On stdout they would corrupt the stdio transport, and on stderr they could quote a file.
globalThis.console = new Console(new Writable({ write: (_chunk, _encoding, done) => done() }));

export default async function work<Name extends TaskName>(task: {
  name: Name;
  input: TaskInput<Name>;
}): Promise<Outcome<Name>> {
  try {
    return { output: await runTask(task.name, task.input) };
  } catch (error) {
    if (!isFailure(error)) throw error;
    return { failure: { code: error.code, what: error.what, next: error.next } };
  }
}
