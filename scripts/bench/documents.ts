/**
 * The built server's peak memory while it reads large attachments at once, and the time of a first and a later part.
 * Each row has a server of its own. The peak is Linux's own count, so none falls between two samples.
 */
import { randomBytes } from 'node:crypto';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { MB } from '../../src/core/limits.ts';
import { installation } from '../../test/cli/installation.ts';
import { docx, pdf, pdfText, relationships, xlsx } from '../../test/documents/files.ts';
import { childEnv } from '../../test/support/cli.ts';
import { peakMegabytesOf, printTable, time } from './measure.ts';

type File = [extension: string, bytes: Uint8Array];

const repeat = (count: number, make: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => make(at)).join('');

function workbook(rows: number): File {
  const cell = (row: number, column: number) =>
    `<c r="${'ABCDEFGHIJKLMNO'[column]}${row}"><v>${((row * 7919 * (column + 1)) % 99_991) / 100}</v></c>`;
  return [
    'xlsx',
    xlsx({
      Data: repeat(rows, (at) => `<row r="${at + 1}">${repeat(15, (column) => cell(at + 1, column))}</row>`),
    }),
  ];
}

/** A small file whose text is near the limit, since its rows all use one long string. */
function repetitiveWorkbook(): File {
  const parts = {
    'xl/_rels/workbook.xml.rels': relationships({
      s0: 'worksheet worksheets/sheet0.xml',
      t: 'sharedStrings t.xml',
    }),
    'xl/t.xml': `<sst><si><t>Łódź ${'terms '.repeat(65)}</t></si></sst>`,
  };
  return ['xlsx', xlsx({ Data: '<row><c t="s"><v>0</v></c></row>'.repeat(200_000) }, parts)];
}

const sentence = (at: number) => `Clause ${at} binds both parties until the works are handed over.`;
const report = (): File => [
  'docx',
  docx(repeat(100_000, (at) => `<w:p><w:r><w:rPr><w:i/></w:rPr><w:t>${sentence(at)}</w:t></w:r></w:p>`)),
];
const book = (): File => ['pdf', pdf(Array.from({ length: 1000 }, (_, at) => pdfText(sentence(at))))];
/** One character beyond Latin doubles the room that a text takes. */
const table = (): File => [
  'csv',
  Buffer.alloc(49 * MB, '2026-01-01;Łódź;1250.50\n').subarray(0, 49 * MB - 100),
];
const mail = (): File => [
  'eml',
  Buffer.from(
    `Subject: Plans\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nAttached.\n--b\nContent-Type: application/zip\nContent-Transfer-Encoding: base64\n\n${randomBytes(
      35 * MB,
    )
      .toString('base64')
      .replace(/.{76}/g, '$&\n')}\n--b--`,
  ),
];
const copies = (count: number, file: File) => Array.from({ length: count }, () => file);

const loads: [name: string, make: () => File[]][] = [
  ['One workbook of 12,000 by 15 cells', () => [workbook(12_000)]],
  ['Two workbooks of 200,000 by 15 cells', () => copies(2, workbook(200_000))],
  ['One workbook of 500,000 by 15 cells, near the limit', () => [workbook(500_000)]],
  ['Four workbooks with 78 MB of text each', () => copies(4, repetitiveWorkbook())],
  ['Eight CSV files of 49 MB', () => copies(8, table())],
  [
    'Two each: Word of 100,000 paragraphs, PDF of 1,000 pages, mail of 47 MB',
    () => [report(), book(), mail()].flatMap((file) => copies(2, file)),
  ],
];

async function measure(files: File[]): Promise<string[]> {
  const body = files.map(
    ([extension], at) =>
      `<object data="name:f${at}" data-attachment="${at}.${extension}" type="application/octet-stream" />`,
  );
  const resources = Object.fromEntries(
    files.map(([, bytes], at) => [`f${at}`, { mimeType: 'application/octet-stream', bytes }]),
  );
  await using installed = await installation({
    account: { 'Work/Notes': [{ title: 'Files', body: body.join(''), resources }] },
    limits: false,
  });
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: ['dist/cli/main.js', 'stdio'],
    env: childEnv(installed.env) as Record<string, string>,
    stderr: 'ignore',
  });
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(transport);
  await using _ = { [Symbol.asyncDispose]: () => client.close() };
  const call = async (name: string, args: Record<string, unknown>) => {
    const { content, isError } = await client.callTool({ name, arguments: args });
    const [{ text }] = content as [{ text: string }];
    return isError ? { error: text } : JSON.parse(text);
  };

  const pageId = 'Work/Notes/Files';
  const page: { resources: { id: string }[] } = await call('get_page_content', { pageId });
  const answered: { content?: string; nextCursor?: string; error?: string; note?: string }[] = [];
  const first = await time(() =>
    Promise.all(
      page.resources.map(async ({ id }) =>
        answered.push(await call('get_attachment', { pageId, resourceId: id })),
      ),
    ),
  );
  const cursor = answered.findLast(({ nextCursor }) => nextCursor)?.nextCursor;
  const later = cursor && (await time(() => call('get_attachment', { cursor })));
  const peak = peakMegabytesOf(transport.pid!);
  for (const { content, error, note } of answered) if (!content) console.error(error ?? note);
  return [
    `${Math.max(1, Math.round(files.reduce((sum, [, bytes]) => sum + bytes.length, 0) / MB))} MB`,
    `${answered.filter(({ content }) => content).length} of ${files.length}`,
    `${(first.ms / 1000).toFixed(1)} s`,
    later ? `${Math.round(later.ms)} ms` : 'none',
    `${Math.round(peak)} MB`,
  ];
}

const chosen = process.argv.slice(2).map(Number);
const rows = [];
for (const [at, [name, make]] of loads.entries()) {
  if (chosen.length === 0 || chosen.includes(at + 1) || chosen.some((number) => number > loads.length))
    rows.push([name, ...(await measure(make()))]);
}
printTable(['Read at once', 'Files', 'Read', 'All first parts', 'A later part', 'Peak memory'], rows);
