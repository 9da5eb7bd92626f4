import type { DatabaseSync, SQLInputValue, StatementSync } from 'node:sqlite';

type Tag<Result> = (parts: TemplateStringsArray, ...values: SQLInputValue[]) => Result;
export type Sql = { [Use in 'run' | 'get' | 'all']: Tag<ReturnType<StatementSync[Use]>> } & {
  /** For very many rows: one at a time, and each as an array, which is far cheaper to make than an object. */
  iterate: Tag<Iterable<unknown>>;
};

/**
 * SQL as tagged templates, each prepared once. Node's `createTagStore` does the same, but its statements keep the
 * file open after `close`, so that a -wal file stays behind.
 */
export function sqlOn(database: DatabaseSync): Sql {
  const statements = new WeakMap<TemplateStringsArray, StatementSync>();
  const tag =
    <T>(use: (statement: StatementSync, values: SQLInputValue[]) => T): Tag<T> =>
    (parts, ...values) => {
      const statement = statements.get(parts) ?? database.prepare(parts.join('?'));
      statements.set(parts, statement);
      return use(statement, values);
    };
  return {
    run: tag((statement, values) => statement.run(...values)),
    get: tag((statement, values) => statement.get(...values)),
    all: tag((statement, values) => statement.all(...values)),
    iterate: tag((statement, values) => {
      statement.setReturnArrays(true);
      return statement.iterate(...values);
    }),
  };
}
