import assert from 'node:assert/strict';
import { test } from 'node:test';
import { layOutPage } from '../../src/compose/layout/page.ts';
import { around, grow, overlap, type Box } from '../../src/core/box.ts';
import { inkExtent } from '../../src/ink/extent.ts';
import { openSection } from '../../src/section-file/section.ts';
import { needsSamples, readSample } from '../support/samples.ts';

/** The first page of a real section, where a person's pen shows where OneNote had put things. */
function firstPage(file: string) {
  const [page] = openSection(readSample(`onenote-files/${file}`)).pages();
  assert.equal(page?.state, 'read');
  const { blocks } = layOutPage(page.content.html);
  return {
    shapes: blocks.flatMap((block) => block.shapes),
    ink: inkExtent(page.content.inkml!).boxes,
  };
}

function assertWithin(pixels: number, actual: Box, expected: Box) {
  for (const side of ['left', 'top', 'right', 'bottom'] as const) {
    assert.ok(
      Math.abs(actual[side] - expected[side]) <= pixels,
      `${side}: ${actual[side]}, not ${expected[side]}`,
    );
  }
}

test('a link lies in the box that its author drew around it', needsSamples, () => {
  const { shapes, ink } = firstPage('joplin/ink.one');
  const link = shapes.find((shape) => shape.kind === 'text' && shape.text === 'Page 2')!;
  assertWithin(12, around(ink.filter((stroke) => overlap(stroke, grow(link, 8)))), link);
});

test('a picture within text lies between the marks that its author made at its corners', needsSamples, () => {
  const { shapes, ink } = firstPage('onenote-rs/Schnelle Notizen.one');
  const picture = shapes.find(({ kind }) => kind === 'picture')!;
  assertWithin(15, around(ink.filter((stroke) => overlap(stroke, grow(picture, 10)))), picture);
});
