/**
 * How the readers' time and memory grow when one dimension of the input grows tenfold. Each shape runs in a process of
 * its own: once at a tenth of the usual size to load the code, then at the usual size, then at ten times that.
 * Time is processor time, which a busy machine disturbs least. Memory is the process's peak.
 */
import { execFileSync } from 'node:child_process';
import { runTask } from '../../src/workers/tasks.ts';
import { docx, pdf, pdfText, pptx, xlsx } from '../../test/documents/files.ts';
import { inkml, trace, tracesOf, writeWords, type Point } from '../../test/ink/handwriting.ts';
import { printTable } from './measure.ts';

type Work = () => Promise<unknown>;

const many = <T>(count: number, make: (at: number) => T) =>
  Array.from({ length: count }, (_, at) => make(at));
const repeat = (count: number, make: (at: number) => string) => many(count, make).join('');

function page(body: string): Work {
  return async () => {
    for (const format of ['markdown', 'text', 'html'] as const) await runTask('renderPage', [body, format]);
    await runTask('digestPage', [body]);
  };
}

function ink(traces: string[]): Work {
  const xml = inkml(traces);
  return async () => {
    await runTask('summarizeInk', [xml]);
    const { tiles, points } = await runTask('planPage', [{ html: null, inkml: xml }, 'ink']);
    await runTask('paintTiles', [tiles.slice(0, 1), points]);
  };
}

function file(name: string, bytes: Uint8Array): Work {
  return async () => {
    const reading = await runTask('readDocument', [{ name, mimeType: null, bytes }]);
    if (reading.kind === 'unreadable') throw new Error(reading.note);
  };
}

const outline = (at: number) =>
  `<div style="position:absolute;left:${(at % 7) * 150}px;top:${at * 9}px;width:200px"><p>Note ${at}</p></div>`;
const styled = (at: number) => `a_${at} * <span style="font-weight:bold">b</span> ~ `;
const dash = (x: number, y: number): Point[] => many(4, (at) => [x + at * 3, y + at]);
const run = (at: number) => `<w:r>${at % 2 ? '<w:rPr><w:b/></w:rPr>' : ''}<w:t>Words ${at}.</w:t></w:r>`;
const line = (at: number) => `<w:p>${run(at)}</w:p>`;
const row = (at: number) =>
  `<row r="${at + 1}">${repeat(8, (column) => `<c r="${'ABCDEFGH'[column]}${at + 1}" s="${column % 5}"><v>${at}.5</v></c>`)}</row>`;
const slide = (at: number) =>
  `<p:sp><p:txBody><a:p><a:r><a:t>Point ${at}</a:t></a:r></a:p></p:txBody></p:sp>`;

/** What is counted, its usual number, and the work of reading that many. */
const shapes: [name: string, usual: number, make: (count: number) => Work][] = [
  ['Page: paragraphs', 2000, (count) => page(repeat(count, (at) => `<p data-tag="to-do">Task ${at}</p>`))],
  ['Page: styles in one paragraph', 1000, (count) => page(`<p>${repeat(count, styled)}</p>`)],
  ['Page: outlines', 1000, (count) => page(repeat(count, outline))],
  [
    'Page: table rows',
    500,
    (count) => page(`<table>${repeat(count, (at) => `<tr>${`<td>${at}</td>`.repeat(6)}</tr>`)}</table>`),
  ],
  [
    'Page: lists 90 levels deep',
    5,
    (count) => page(('<ul><li>Item'.repeat(90) + '</li></ul>'.repeat(90)).repeat(count)),
  ],
  ['Ink: strokes of writing', 2000, (count) => ink(tracesOf(writeWords(count)))],
  ['Ink: far-apart strokes', 2000, (count) => ink(many(count, (at) => trace(dash(at * 1500, at * 1500))))],
  [
    'Ink: points in one stroke',
    30_000,
    (count) => ink([trace(many(count, (at) => [300 + 200 * Math.sin(at / 40), at / 10]))]),
  ],
  ['Word: paragraphs', 1000, (count) => file('a.docx', docx(repeat(count, line)))],
  [
    'Word: table rows',
    200,
    (count) =>
      file(
        'a.docx',
        docx(
          `<w:tbl>${repeat(count, (at) => `<w:tr>${`<w:tc>${line(at)}</w:tc>`.repeat(4)}</w:tr>`)}</w:tbl>`,
        ),
      ),
  ],
  ['Excel: rows', 2000, (count) => file('a.xlsx', xlsx({ Sheet: repeat(count, row) }))],
  ['PowerPoint: slides', 100, (count) => file('a.pptx', pptx(many(count, (at) => slide(at).repeat(5))))],
  ['PDF: pages', 50, (count) => file('a.pdf', pdf(many(count, (at) => pdfText(`Page ${at}. `.repeat(9)))))],
];

interface Cost {
  ms: number;
  megabytes: number;
}

async function costOf(work: Work): Promise<Cost> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return { ms: (user + system) / 1000, megabytes: process.resourceUsage().maxRSS / 1024 };
}

function measureApart(name: string, usual: number) {
  const [small, large]: [Cost, Cost] = JSON.parse(
    execFileSync(process.execPath, [import.meta.filename, name], { encoding: 'utf8' }),
  );
  const describe = ({ ms, megabytes }: Cost) => `${Math.round(ms)} ms, ${Math.round(megabytes)} MB`;
  const growth = (measure: keyof Cost) => `${(large[measure] / small[measure]).toFixed(1)}×`;
  return [
    name,
    usual.toLocaleString('en'),
    describe(small),
    describe(large),
    growth('ms'),
    growth('megabytes'),
  ];
}

const asked = shapes.find(([name]) => name === process.argv[2]);
if (asked) {
  const [, usual, make] = asked;
  await make(Math.ceil(usual / 10))();
  console.log(JSON.stringify([await costOf(make(usual)), await costOf(make(10 * usual))]));
} else {
  printTable(
    ['Input', 'Usual number', 'At that', 'At ten times that', 'Time grows', 'Memory grows'],
    shapes.map(([name, usual]) => measureApart(name, usual)),
  );
}
