import { Failure, isFailure } from '../core/failure.ts';
import { counted } from '../core/notes.ts';
import { scanFiles } from '../local-files/scan.ts';
import { SectionReader } from '../workers/section-reader.ts';

/** Reads every section once. The report names causes and counts, but no file. */
export async function checkLocalFiles(paths: string[]): Promise<string> {
  const { notebooks, sections, problems } = await scanFiles(paths);
  const causes = problems.map(({ cause }) => cause);
  const reader = new SectionReader();
  let pageCount = 0;
  for (const { locator } of sections) {
    try {
      for await (const { pages } of reader.read(locator, { withBytes: false })) {
        pageCount += pages.filter(({ state }) => state === 'read').length;
        causes.push(...pages.flatMap((page) => (page.state === 'failed' ? [page.cause] : [])));
      }
    } catch (error) {
      if (!isFailure(error)) throw error;
      causes.push(error.what);
    }
  }
  await reader.close();

  const read = `Notebooks: ${notebooks.length}. Sections: ${sections.length}. Pages read: ${pageCount}.`;
  if (causes.length === 0 && sections.length > 0) return read;
  const byCause = [...Map.groupBy(causes, (cause) => cause)].map(
    ([cause, { length }]) => `${cause} (${counted(length, 'time')})`,
  );
  throw new Failure(
    'unreadable',
    [read, ...byCause].join(' '),
    '`onenote-mcp call get_status` with the same files names each one; docs/onenote-files.md says how to get them again.',
  );
}
