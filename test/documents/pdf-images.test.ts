import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { test } from 'node:test';
import sharp from 'sharp';
import { pictureLimits, tallestPicture } from '../../src/core/picture.ts';
import { renderPdfPages } from '../../src/documents/pdf/draw.ts';
import { encodePages } from '../../src/documents/pdf/images.ts';
import { at, japaneseFont, lockedPdf, pdf, stream } from './pdf-files.ts';

const draw = async (file: Buffer, first = 1, last = 99) =>
  encodePages(await renderPdfPages(file, [{ first, last }]));

/** Each page is covered by one picture. */
const scanned = (entries: string, hex: string, pages = 1) =>
  pdf(Array(pages).fill('612 0 0 792 0 0 cm /I Do'), {
    resources: '/XObject<</I 3 0 R>>',
    objects: stream(3, `/Subtype/Image/ColorSpace/DeviceGray${entries}`, `${hex}>`),
  });

/** The grey of the left and the right of an image, from 0 for black to 1. */
async function halves({ bytes }: { bytes: Uint8Array }) {
  const grey = await sharp(bytes).greyscale().resize(4, 1, { fit: 'fill' }).raw().toBuffer();
  return [grey[0], grey[3]].map((value) => Math.round(value / 255));
}

// Each is 16 by 16 pixels, black on the left and white on the right.
const GROUP_4 = '26a2fffffffffffe002002';
const JBIG2 = [
  '00000000 30 00 01 00000013 00000010 00000010 00000000 00000000 00 0000',
  `00000001 26 00 01 0000001d 00000010 00000010 00000000 00000000 00 01 ${GROUP_4}`,
].join(' ');
const JPEG_2000 =
  'ff4fff510029000000000010000000100000000000000000000000100000001000000000000000000001070101ff52000c00000001000004040001ff5c00044040ff640005000178ff90000a0000000000ae0001ff93df853a115053190aaeae7a0abea5f61f8000000309097e1f1800000000c23587d8fd14e11f729a23ee53447dca688fb94d11f729a23ee53447dca688fb94d11f729a23ee53447dca688fb94d11f729a23ee53447dca688fb94d11f729a23ee53447dca688fb94d11f729a23ee53447dca688fb94d11f729a23ee53447dca688fb94d11f729a23ee53447dca688fb94d11f729a23ee53447dca688fb94d11ff7fffd9';

for (const [name, [entries, hex]] of Object.entries({
  CCITT: [
    '/BitsPerComponent 1/Filter[/ASCIIHexDecode/CCITTFaxDecode]/DecodeParms[null<</K -1/Columns 16>>]',
    GROUP_4,
  ],
  JBIG2: ['/BitsPerComponent 1/Filter[/ASCIIHexDecode/JBIG2Decode]', JBIG2],
  'JPEG 2000': ['/BitsPerComponent 8/Filter[/ASCIIHexDecode/JPXDecode]', JPEG_2000],
})) {
  test(`a scan in ${name} is drawn`, async () => {
    const { pages } = await draw(scanned(`/Width 16/Height 16${entries}`, hex));
    assert.deepEqual(await halves(pages[0].picture), [0, 1]);
  });
}

test('a reply holds a few pages, upright and at a size that no model rescales', async () => {
  const file = pdf(Array(7).fill('0 0 612 396 re f'), { page: '/Rotate 90' });
  const { pageCount, pages, note } = await draw(file, 2);
  assert.deepEqual([pageCount, pages.map(({ number }) => number), note], [7, [2, 3, 4, 5], null]);
  const { width, height } = await sharp(pages[0].picture.bytes).metadata();
  assert.ok(width > 1200 && width <= pictureLimits.edgePixels && height <= tallestPicture(width));
  assert.deepEqual(await halves(pages[0].picture), [0, 1]);
  assert.deepEqual((await draw(file, 8)).pages, []);
});

test('noisy pages are fewer, and stay within the bytes of a reply', async () => {
  const noise = randomBytes(600 * 600).toString('hex');
  const { pages } = await draw(
    scanned('/Width 600/Height 600/BitsPerComponent 8/Filter/ASCIIHexDecode', noise, 2),
  );
  assert.equal(pages.length, 1);
  assert.ok(pages[0].picture.bytes.length <= pictureLimits.replyBytes);
});

test('letters that cannot be drawn get a note', async () => {
  const { note } = await draw(
    pdf([at(20, 700, 'Tokyo'), 'BT /G 12 Tf 20 700 Td <938C8B9E> Tj ET'], { font: japaneseFont }),
  );
  assert.match(note, /^Page 2: the file lacks a font/);
});

test('a locked or damaged PDF is refused with the cause', async () => {
  await assert.rejects(draw(lockedPdf), { code: 'unsupported', message: /password/ });
  await assert.rejects(draw(Buffer.from('%PDF-1.4')), { code: 'unsupported', message: /damaged/ });
});
