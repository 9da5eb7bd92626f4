import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { systemClock } from '../../core/clock.ts';
import { Account } from '../onenote/account.ts';
import type { AccountLiteral } from '../onenote/literal.ts';
import { namesOf, type Section } from '../onenote/tree.ts';
import { sectionFile } from './section-file.ts';

/**
 * Writes every section to `folder/Notebook/Group/Section.one`. It returns the account, which can be changed and
 * written again; files of sections that are gone stay.
 */
export async function writeNotebooks(
  folder: string,
  given: AccountLiteral | Account,
  { padding }: { padding?: (section: Section) => number } = {},
): Promise<Account> {
  const account =
    given instanceof Account
      ? given
      : new Account(given, { origin: 'https://graph.example', kind: 'work', clock: systemClock, sites: [] });
  for (const section of account.sections()) {
    const path = `${join(folder, ...namesOf(section))}.one`;
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, sectionFile(section, { padding: padding?.(section) }));
  }
  return account;
}
