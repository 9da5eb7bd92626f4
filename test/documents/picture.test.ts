import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { test } from 'node:test';
import { crc32 } from 'node:zlib';
import sharp from 'sharp';
import { read } from './reading.ts';

const plain = (width: number, height: number, background = 'red') =>
  sharp({ create: { width, height, channels: 4, background } });

async function shown(bytes: Uint8Array) {
  const reading = await read(null, bytes, 'image/png');
  assert.ok(reading.kind === 'picture', reading.note ?? undefined);
  const { format, width, height } = await sharp(reading.picture.bytes).metadata();
  assert.equal(reading.picture.mimeType, `image/${format}`);
  assert.ok(Math.max(width, height) <= 1568 && Math.ceil(width / 28) * Math.ceil(height / 28) <= 1568);
  assert.ok(Buffer.from(reading.picture.bytes).toString('base64').length < 600_000);
  const corner = [...(await sharp(reading.picture.bytes).raw().toBuffer()).subarray(0, 3)];
  return { ...reading, size: `${width}x${height}`, corner };
}

test('a picture that fits is passed on untouched, under its true type', async () => {
  const bytes = await plain(300, 200).jpeg().toBuffer();
  const { picture, note } = await shown(bytes);
  assert.deepEqual([picture, note], [{ mimeType: 'image/jpeg', bytes }, null]);
});

test('a large picture is reduced no further than it must be, and says so', async () => {
  const square = await shown(await plain(2000, 2000).png().toBuffer());
  assert.deepEqual(
    [square.size, square.note],
    ['1092x1092', 'The picture is reduced from 2000 × 2000 to 1092 × 1092 pixels.'],
  );
  assert.equal((await shown(await plain(1, 9000).png().toBuffer())).size, '1x1568');
});

test('noise still fits a reply', async () => {
  const noise = sharp(randomBytes(1090 * 1090 * 3), { raw: { width: 1090, height: 1090, channels: 3 } });
  assert.equal((await shown(await noise.png().toBuffer())).size, '1090x1090');
});

test('a photograph taken sideways is turned upright', async () => {
  assert.equal(
    (await shown(await plain(300, 100).withMetadata({ orientation: 6 }).jpeg().toBuffer())).size,
    '100x300',
  );
  assert.equal(
    (await shown(await plain(3136, 200).withMetadata({ orientation: 8 }).jpeg().toBuffer())).size,
    '100x1568',
  );
});

test('transparency becomes white', async () => {
  assert.deepEqual((await shown(await plain(9, 9, '#00000000').png().toBuffer())).corner, [255, 255, 255]);
});

test('TIFF, GIF, SVG and BMP are converted', async () => {
  const svg =
    '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"><rect width="1" height="1" fill="red"/></svg>';
  const bmp =
    `424d3a0000000000000036000000 28000000010000000100000001001800${'00'.repeat(24)} 0000ff00`.replaceAll(
      ' ',
      '',
    );
  for (const bytes of [
    await plain(1, 1).tiff({ compression: 'lzw' }).toBuffer(),
    await plain(1, 1).gif().toBuffer(),
    Buffer.from(svg),
    Buffer.from(bmp, 'hex'),
  ]) {
    const { picture, corner } = await shown(bytes);
    assert.deepEqual([picture.mimeType, corner], ['image/png', [255, 0, 0]]);
  }
});

test('a picture that claims to be past its limit is refused before it is decoded', async () => {
  const png = await plain(1, 1).png().toBuffer();
  png.writeUInt32BE(25_000, 16);
  png.writeUInt32BE(10_001, 20);
  png.writeUInt32BE(crc32(png.subarray(12, 29)), 29);
  await assert.rejects(read('a.png', png), { code: 'too_large', message: /250 megapixels/ });

  const bmp = Buffer.alloc(54);
  bmp.write('BM');
  bmp.writeInt32LE(5000, 18);
  bmp.writeInt32LE(-5001, 22);
  await assert.rejects(read('a.bmp', bmp), { code: 'too_large', message: /25 megapixels/ });
});

for (const [format, side] of [
  ['png', 200],
  ['jpeg', 200],
  ['png', 1200],
  ['jpeg', 1200],
] as const) {
  test(`a ${format} of ${side} pixels that is cut off shows what there is, and says so`, async () => {
    const noise = sharp(randomBytes(200 * 200 * 3), { raw: { width: 200, height: 200, channels: 3 } });
    const bytes = await noise.resize(side, side, { kernel: 'nearest' }).toFormat(format).toBuffer();
    const { note, corner } = await shown(bytes.subarray(0, bytes.length >> 1));
    assert.match(note ?? '', /^The picture is cut off or damaged/);
    assert.equal(corner.length, 3);
    assert.match((await read('a.png', bytes.subarray(0, 30))).note ?? '', /damaged/);
  });
}

test('a picture that lacks only its last bytes is written anew', async () => {
  for (const format of ['png', 'jpeg'] as const) {
    const cut = (await plain(90, 90).toFormat(format).toBuffer()).subarray(0, -2);
    assert.notDeepEqual((await shown(cut)).picture.bytes, cut);
  }
});
