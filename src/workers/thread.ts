import { Console } from 'node:console';
import { Writable } from 'node:stream';
import { Tinypool } from 'tinypool';
import type { DocumentReading } from '../documents/types.ts';
import { toSentFailure, type SentFailure } from './sent-failure.ts';
import { runTask, type TaskInput, type TaskName, type TaskOutput } from './tasks.ts';

export type Outcome<Name extends TaskName> = { output: TaskOutput<Name> } | SentFailure;

// Libraries print warnings. On stdout they would corrupt the stdio transport, and on stderr they could quote a file.
globalThis.console = new Console(new Writable({ write: (_chunk, _encoding, done) => done() }));

/** Resolves to the task's `Outcome`. */
export default async function work<Name extends TaskName>(task: {
  name: Name;
  input: TaskInput<Name>;
}): Promise<unknown> {
  try {
    const output = await runTask(task.name, task.input);
    return task.name === 'readDocument' ? handedOver(output as DocumentReading) : { output };
  } catch (error) {
    return toSentFailure(error);
  }
}

/** A workbook's rows move to the main thread. Copying them would take twice their size again. */
function handedOver(output: DocumentReading): unknown {
  if (output.kind !== 'workbook') return { output };
  const buffers = output.sheets.map(({ rows }) => rows.bytes.buffer);
  return Tinypool.move({
    [Tinypool.transferableSymbol]: buffers,
    [Tinypool.valueSymbol]: { output },
  } as never);
}
