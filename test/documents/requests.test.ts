import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseRange } from '../../src/documents/excel/addresses.ts';
import { finderOf } from '../../src/documents/excerpt/find.ts';
import { parsePages } from '../../src/documents/excerpt/request.ts';
import { relationships, xlsx } from './files.ts';
import { read } from './reading.ts';

test('pages and range are taken as people type them', () => {
  for (const written of ['pages 3 to 5 and 9', 'pp. 3–5, 9,', '[3..5, 9]', '3 - 5 9', '3:5, and 9'])
    assert.deepEqual(parsePages(written), parsePages('3-5,9'), written);
  assert.deepEqual(parsePages('3-end'), parsePages('3-'));
  for (const written of ['last', '-1', 'iv', '1,,2', '2.5'])
    assert.throws(() => parsePages(written), /pages is not/);
  for (const written of ['a1 to f20', 'A1-F20', 'A1..F20', '=$A$1:$F$20'])
    assert.deepEqual(parseRange(written), { rows: { first: 1, last: 20 }, columns: { first: 1, last: 6 } });
});

test('find sees through links, hyphenation, separators and its own quotation marks', () => {
  for (const [wanted, markdown] of [
    ['see the site now', 'See [the site](https://example.com/a) now'],
    ['agreement', 'the agree-\nment'],
    ['2,310.75', '2310.75'],
    ['"net loss"', 'a net loss'],
    ['a [b]', 'a [b]'],
  ])
    assert.match(markdown, finderOf(wanted));
  assert.doesNotMatch('15', finderOf('1,5'));
});

/** The numbers of the rows in the reply. A row is written as its cells, parted by commas. */
async function rowsShown(rows: string[], after: string, request: object, parts = {}) {
  const cells = (row: string) => row.split(',').map((text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`);
  const data = rows.map((row) => `<row>${cells(row).join('')}</row>`).join('');
  const file = xlsx(
    { S: '' },
    { 'xl/worksheets/sheet0.xml': `<worksheet><sheetData>${data}</sheetData>${after}</worksheet>`, ...parts },
  );
  return (await read('a.xlsx', file, null, request)).markdown.match(/(?<=^\| )\d+/gm).map(Number);
}

test('a header of two rows is repeated whole, and a row of data is not', async () => {
  const merged = (...ranges: string[]) => ranges.map((range) => `<mergeCell ref="${range}"/>`).join('');
  const data = ['Oslo,1,2', 'Bern,3,4', 'Riga,5,6'];
  for (const [top, after, repeated] of [
    [['City,Sales,', ',2025,2026'], merged('A1:A2', 'B1:C1'), [1, 2]],
    [['City,Sales,', ',Q1,Q2'], `<autoFilter ref="A2:C5"/>${merged('B1:C1')}`, [1, 2]],
    [['City,Weight,Length', ',kg,m'], '', [1, 2]],
    [['City,Sales,', 'Rome,7,8'], merged('B1:C1'), [1]],
    [['Report,,', 'City,Q1,Q2'], merged('A1:C1'), [2]],
  ] as const) {
    assert.deepEqual(
      await rowsShown([...top, ...data], after, { range: '5:5' }),
      [...repeated, 5],
      top.join('/'),
    );
  }
});

test('rows that are found keep their header though the title above it is found too', async () => {
  const rows = ['Oslo and Bern', 'City,Q1,Q2', 'Bern,3,4', 'Oslo,1,2'];
  assert.deepEqual(await rowsShown(rows, '', { find: 'oslo' }), [1, 2, 4]);
});

test('rows of a second table on a sheet come under its own header', async () => {
  const rows = ['City,Sales', 'Oslo,1', 'Bern,2', 'City,Costs', 'Bern,3', 'Oslo,4'];
  const parts = {
    'xl/worksheets/_rels/sheet0.xml.rels': relationships({ a: 'table ../a.xml', b: 'table ../b.xml' }),
    'xl/a.xml': '<table ref="A4:B6"/>',
    'xl/b.xml': '<table ref="A1:B3"/>',
  };
  const tables = '<tableParts><tablePart r:id="a"/><tablePart r:id="b"/></tableParts>';
  assert.deepEqual(await rowsShown(rows, tables, { range: '6:6' }, parts), [4, 6]);
  assert.deepEqual(await rowsShown(rows, tables, { find: 'oslo' }, parts), [1, 2, 4, 6]);
});
