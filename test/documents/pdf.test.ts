import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { CAUTIONS } from '../../src/documents/pdf/cautions.ts';
import { readPdf } from '../../src/documents/pdf/read.ts';
import { at, japaneseFont, lockedPdf, pdf, scan, stream } from './pdf-files.ts';

const fixture = (name: string) =>
  readFileSync(new URL(`../fixtures/documents/pdf-${name}.pdf`, import.meta.url));
const page = (content: string | string[], options = {}) => pdf([[content].flat().join('\n')], options);
const lines = (x: number, texts: string[], top = 700) =>
  texts.map((text, line) => at(x, top - 12 * line, text));
const acrossThePage = (...columns: string[][]) =>
  columns[0].flatMap((_, line) => columns.map((column) => column[line]));
const annotated = (entries: string) => ({ page: `/Annots[<</Type/Annot${entries}>>]` });
const hidden = (words: string) => `[Hidden text, which the page does not show: ${words}]`;

/** `/G` shows each of a, b, c… as the letters given for it. */
const spelling = (...letters: string[]) => {
  const hex = (text: string) => Buffer.from(text, 'utf16le').swap16().toString('hex');
  const pairs = letters.map((text, index) => `<${(97 + index).toString(16)}> <${hex(text)}>`);
  return {
    font: '/Subtype/Type1/BaseFont/Courier/ToUnicode 3 0 R',
    objects: stream(
      3,
      '',
      `1 begincodespacerange <00> <ff> endcodespacerange ${pairs.length} beginbfchar ${pairs.join(' ')} endbfchar`,
    ),
  };
};

const first = [
  'The kiln was opened on the third day and',
  'the pots were taken out one at a time, so',
  'that none of them would crack in the cold',
  'air that came in through the open door of',
];
const second = [
  'the shed. Most had taken the glaze well,',
  'but a few near the flue had run and were',
  'stuck fast to the shelf, from which they',
  'had to be chipped away with a cold chisel.',
];
const prose = [...first, ...second].join('\n');
const questions = [
  'What is the name of your landlord?',
  'Where did you live before this?',
  'Why did you leave that address?',
];
const answers = [
  'the housing association of the north',
  'in a flat above the bakery on the hill',
  'because the building was sold to others',
];
const box = (x: number, y: number, width: number, height: number) => `${x} ${y} ${width} ${height} re S`;

const cases: Record<string, [file: Buffer, text: string, ...cautions: string[]]> = {
  'an empty cell keeps its place': [
    fixture('empty-cells'),
    'Date\tDetails\tPaid out\tPaid in\n3 May\tBrightwater Ltd\t250.00\n4 May\tNorthfield Ltd\t\t900.00',
  ],
  'a table drawn by columns is read by rows, also one that starts late': [
    page([
      ...lines(50, ['Month', 'May']),
      ...lines(150, ['Fuel', '310', '280']),
      ...lines(250, ['Repairs', '', '920']),
    ]),
    'Month\tFuel\tRepairs\nMay\t310\n\t280\t920',
  ],
  'figures set right of their headings are placed, with a doubt': [
    page([
      ...lines(50, ['Who', 'Ann', 'Bo']),
      at(150, 700, 'Out'),
      at(250, 700, 'In'),
      at(215, 688, '5.00'),
      at(315, 676, '7.00'),
    ]),
    'Who\tOut\tIn\nAnn\t5.00\nBo\t\t7.00',
    'columns',
  ],
  'a cell with borders is whole though it wraps': [
    page([
      at(50, 700, 'Item'),
      at(150, 700, 'Cost'),
      ...lines(50, ['Nuts of', 'brass'], 684),
      at(150, 678, '3.50'),
      ...[45, 145].flatMap((x) => [box(x, 696, 100, 16), box(x, 666, 100, 30)]),
    ]),
    'Item\tCost\nNuts of brass\t3.50',
  ],
  'merged cells are said to be': [
    page([
      ...lines(50, ['Room', 'Loft']),
      ...lines(150, ['Mon', 'Booked']),
      at(250, 700, 'Tue'),
      box(45, 685, 100, 24),
      box(145, 697, 100, 12),
      box(145, 685, 200, 24),
    ]),
    'Room\tMon\tTue\nLoft\tBooked',
    'merged',
  ],
  'answers drawn after a form stand by their labels': [
    fixture('drawing-order'),
    'Name of tenant:\tI. Varga\nMonthly rent:\t750\nDeposit:\t1,500\nArrears:',
  ],
  'long answers do too': [
    page([...lines(50, questions), ...lines(300, answers)]),
    questions.map((question, line) => `${question}\t${answers[line]}`).join('\n'),
  ],
  'lines drawn from the bottom up': [page(lines(50, first).toReversed()), first.join('\n')],
  'two columns under a title': [
    page([at(200, 730, 'Notes on the autumn firing'), ...lines(50, first), ...lines(260, second)]),
    `Notes on the autumn firing\n${prose}`,
  ],
  'two columns of which one line sticks out': [
    page([...lines(50, first.with(1, `${first[1]} very slowly`)), ...lines(260, second)]),
    prose.replace(first[1], '$& very slowly'),
  ],
  'two columns drawn right first': [page([...lines(260, second), ...lines(50, first)]), prose],
  'two columns drawn line by line across the page': [
    page(acrossThePage(lines(50, first), lines(260, second))),
    prose,
  ],
  'a column of text beside a listing': [
    page([...lines(50, [...first, ...second]), ...lines(300, ['x = 1', 'y = 2'])]),
    `${prose}\nx = 1\ny = 2`,
  ],
  'long lines side by side that may be two lists': [
    page([
      ...lines(50, Array(7).fill('Twelve Pots From The Kiln')),
      ...lines(260, Array(7).fill('Seven Jugs From The Shed')),
    ]),
    Array(7).fill('Twelve Pots From The Kiln\tSeven Jugs From The Shed').join('\n'),
    'order',
  ],
  'a loosely justified line is no table': [
    page(['20 Tw', at(50, 700, 'As an example of this')]),
    'As an example of this',
  ],
  'a table on its side, and a watermark after it': [
    page([
      'q 0 1 -1 0 800 0 cm',
      ...lines(50, ['Item', 'Nuts']),
      ...lines(150, ['Cost', '3.50']),
      'Q .7 .7 -.7 .7 90 40 cm',
      at(0, 0, 'DRAFT', { size: 40 }),
    ]),
    'Item\tCost\nNuts\t3.50\nDRAFT',
  ],
  'bold made by drawing twice': [fixture('doubled-bold'), 'Invoice 77\nAmount due: 1250'],
  'a shadow drawn long before its text': [
    page([...lines(50, ['Bill 1100', ...first]), ...lines(50.8, ['Bill 1100'], 699.2)]),
    ['Bill 1100', ...first].join('\n'),
  ],
  'words printed over others': [
    page([at(50, 700, 'Approved'), at(52, 700, 'Withdrawn')]),
    'Approved Withdrawn',
    'overlapping',
  ],
  'a thin rectangle strikes': [
    fixture('struck-text'),
    'Visitors must sign in at the gate.\n~~Parking is free for visitors.~~',
  ],
  'a line strikes part of a word, and an underline nothing': [
    page([at(50, 700, '1215 percent'), '50 703 m 61 703 l S 75 699 m 110 699 l S']),
    '~~12~~15 percent',
  ],
  'a comment strikes': [
    page(
      at(50, 700, '1215'),
      annotated(
        '/Subtype/StrikeOut/Rect[50 697 61 709]/QuadPoints[50 709 61 709 50 697 61 697]/T(Ines)/Contents(Too dear)',
      ),
    ),
    '~~12~~15\n\n[Comment by Ines: Too dear]',
  ],
  'a line that runs far past the words is a doubt': [
    page([at(250, 700, 'Total'), '50 703 m 500 703 l S']),
    'Total',
    'drawnOn',
  ],
  'so is handwriting': [
    page(at(50, 700, 'Total'), annotated('/Subtype/Ink/Rect[0 0 9 9]')),
    'Total',
    'drawnOn',
  ],
  'raised and lowered digits stay apart': [
    page(
      'BT /F 12 Tf 20 700 Td (10) Tj /F 7 Tf 4 Ts (-3) Tj /F 12 Tf 0 Ts ( 101) Tj /F 7 Tf -2 Ts (2) Tj 4 Ts ( 1) Tj /F 12 Tf 0 Ts (15 2) Tj 4 Ts (8) Tj ET',
    ),
    '10^-3 101_2 ^(1)15 2^8',
  ],
  'a red figure with no sign': [
    page(['1 0 0 rg', ...lines(50, ['2,310.75', '-4.00', 'Reply within 30 days'])]),
    '2,310.75 [red]\n-4.00\nReply within 30 days',
    'red',
  ],
  Symbol: [
    page('BT /F 10 Tf 50 700 Td (50 ) Tj /G 10 Tf (m) Tj /F 10 Tf (g ) Tj /G 10 Tf (\\264W) Tj ET'),
    '50 μg ×Ω',
  ],
  'Symbol that names Latin letters or private codes': [
    page(at(50, 700, 'ab', { font: 'G' }), {
      ...spelling('m', '\uF0B3'),
      font: '/Subtype/TrueType/BaseFont/ABCDEF+SymbolMT/ToUnicode 3 0 R',
    }),
    'μ≥',
  ],
  Wingdings: [
    page(at(50, 700, 'ab', { font: 'G' }), {
      ...spelling('ü', '\uF04A'),
      font: '/Subtype/TrueType/BaseFont/Wingdings-Regular/ToUnicode 3 0 R',
    }),
    '✓☺',
  ],
  'Japanese without its font': [
    page('BT /G 12 Tf 20 700 Td <938C8B9E> Tj ET', { font: japaneseFont }),
    '東京',
  ],
  'Japanese that runs down the page': [
    page('BT /G 12 Tf 200 700 Td <938C8B9E9373> Tj -20 0 Td <91E58DE3957B> Tj ET', {
      font: japaneseFont.replace('RKSJ-H', 'RKSJ-V'),
    }),
    '東京都\n大阪府',
  ],
  'Arabic with a ligature, a number and a Latin word': [
    page(at(50, 700, '12.5 c XY cba', { font: 'G' }), spelling('خ', 'لا', 'ل')),
    'خلال XY ل 12.5',
  ],
  'Hebrew within English': [
    page(at(50, 700, 'SO dc ba TO ME', { font: 'G' }), spelling('א', 'ב', 'ג', 'ד')),
    'SO אב גד TO ME',
  ],
  'a font that does not name its letters': [
    page(at(50, 700, 'abc', { font: 'G' }), spelling('\uE001', '\uE002', '\uE003')),
    '\uE001\uE002\uE003',
    'garbled',
  ],
  'white, unpainted, tiny and off-page text is hidden': [
    page([
      'q 1 g',
      at(50, 700, '12'),
      'Q',
      at(61, 700, '15 percent'),
      'q 3 Tr',
      at(50, 680, 'unpainted'),
      'Q',
      at(50, 660, 'tiny', { size: 0.5 }),
      at(700, 640, 'off'),
    ]),
    `15 percent\n\n${hidden('12 unpainted tiny off')}`,
  ],
  'a figure that was covered and typed anew, on a turned page': [
    page([at(50, 700, '900'), '1 g 48 696 30 14 re f 0 g', at(50, 700, '750')], { page: '/Rotate 90' }),
    `750\n\n${hidden('900')}`,
  ],
  'clipped text and a layer that is off are hidden': [
    page(
      [
        at(50, 700, 'Shown'),
        'q 0 0 9 9 re W n',
        at(50, 680, 'clipped'),
        'Q /OC /L BDC',
        at(50, 660, 'layer'),
        'EMC',
      ],
      {
        catalog: '/OCProperties<</OCGs[3 0 R]/D<</OFF[3 0 R]>>>>',
        resources: '/Properties<</L 3 0 R>>',
        objects: '3 0 obj <</Type/OCG/Name(Draft)>> endobj',
      },
    ),
    `Shown\n\n${hidden('clipped layer')}`,
  ],
  'white on dark, and text under a highlighter, are shown': [
    page(
      [
        '40 695 99 16 re f 1 g',
        at(50, 700, 'White'),
        '0 g',
        at(50, 670, 'Marked, i.e. lit'),
        '/H gs 1 1 0 rg 40 665 99 16 re f',
      ],
      { resources: '/ExtGState<</H<</BM/Multiply>>>>' },
    ),
    'White\nMarked, i.e. lit',
  ],
  "a scan's recognised text is read, with a doubt": [
    page([scan, '3 Tr', at(50, 400, 'Dear Ann')]),
    'Dear Ann',
    'recognised',
  ],
  'a scan under a long stamp in its middle': [
    page([scan, ...lines(200, first, 400)]),
    first.join('\n'),
    'pictured',
  ],
  "a form's answers": [
    page(at(50, 700, 'Name:'), {
      catalog: '/AcroForm<</Fields[3 0 R]>>',
      page: '/Annots[3 0 R]',
      objects: '3 0 obj <</Type/Annot/Subtype/Widget/FT/Tx/T(name)/V(Ada)/Rect[0 0 9 9]/P 10 0 R>> endobj',
    }),
    'Name:\n\n### Form fields\n\n- name: Ada',
  ],
  'a line does not pass for a heading': [page(at(50, 700, '## Page 2')), '\\## Page 2'],
};

for (const [name, [file, text, ...cautions]] of Object.entries(cases)) {
  test(`PDF: ${name}`, async () => {
    assert.deepEqual((await readPdf(file, {})).pages, [
      { number: 1, markdown: `## Page 1\n\n${text}`, cautions: cautions.map((caution) => CAUTIONS[caution]) },
    ]);
  });
}

test('only the pages that are asked for are read, and scans among them say so', async () => {
  const file = pdf([at(50, 700, 'One'), scan + at(300, 20, '2'), '', at(50, 700, 'Four')]);
  const marker = '[No text: scanned, a picture or blank]';
  const { pageCount, pages } = await readPdf(file, {
    pages: [
      { first: 2, last: 3 },
      { first: 9, last: 9 },
    ],
  });
  assert.equal(pageCount, 4);
  assert.deepEqual(pages, [
    { number: 2, markdown: `## Page 2\n\n2\n\n${marker}`, cautions: [CAUTIONS.scanned] },
    { number: 3, markdown: `## Page 3\n\n${marker}`, cautions: [CAUTIONS.scanned] },
  ]);
  const start = await readPdf(file, { maxCharacters: 5 });
  assert.equal(start.pages.length, 1);
  assert.match(start.note, /pages from 2 on were not read\. Pass pages: "2-"/);
});

test('a scan is not passed off as its typed stamp', async () => {
  const { kind, pageCount, note } = await readPdf(fixture('stamped-scan'), {});
  assert.deepEqual([kind, pageCount], ['unreadable', 2]);
  assert.match(note, /2 pages are pictures \(scanned\).*asImages.*"Signing Envelope ID: .* Page 1 of 2"\.$/);
});

test('a locked PDF says so, and a damaged one does not spoil the next', async () => {
  assert.match((await readPdf(lockedPdf, {})).note, /protected by a password/);
  await assert.rejects(readPdf(Buffer.from('%PDF-1.4 secret'), {}));
  assert.equal((await readPdf(page(at(50, 700, 'Next')), {})).pages[0].markdown, '## Page 1\n\nNext');
});

test('a table that goes on without its header says when a column has gone, whichever page is asked for', async () => {
  const row = (y: number, ...cells: string[]) =>
    cells.map((text, column) => at(50 + 120 * column, y, text)).join('');
  const paidIn = row(700, '5 May', 'Northfield', '', '900.00') + row(688, '6 May', 'Varga', '', '120.00');
  const file = pdf([
    row(700, 'Date', 'Details', 'Paid out', 'Paid in') + row(688, '3 May', 'Brightwater', '250.00'),
    row(700, '4 May', 'Okafor', '10.00') + row(688, '4 May', 'Lindqvist', '', '20.00'),
    paidIn,
    paidIn,
    at(50, 700, 'Terms'),
    paidIn,
  ]);
  const cautioned = async (options: object) =>
    (await readPdf(file, options)).pages
      .filter(({ cautions }) => cautions.includes(CAUTIONS.continued))
      .map(({ number }) => number);
  assert.deepEqual(await cautioned({}), [3, 4]);
  assert.deepEqual(await cautioned({ pages: [{ first: 4, last: 4 }] }), [4]);
});
