import assert from 'node:assert/strict';
import { test } from 'node:test';
import { burn } from '@kenjiuno/msgreader/lib/Burner.js';
import { markdownOf } from './reading.ts';

/** An Outlook message with these properties, each under its tag and type. */
function msg(properties: Record<string, Buffer>) {
  const streams = [
    ['__properties_version1.0', Buffer.alloc(32)] as const,
    ...Object.entries(properties).map(([tag, bytes]) => [`__substg1.0_${tag}`, bytes] as const),
  ];
  return burn([
    { name: 'Root Entry', type: 5, length: 0, children: streams.map((_, at) => at + 1) },
    ...streams.map(([name, bytes]) => ({
      name,
      type: 2,
      length: bytes.length,
      binaryProvider: () => new Uint8Array(bytes),
    })),
  ]);
}

const unicode = (text: string) => Buffer.from(text, 'utf16le');

test("an Outlook message's HTML is taken out of its RTF, whatever the file is called", async () => {
  const rtf = String.raw`{\rtf1\ansi\ansicpg1252\fromhtml1{\fonttbl{\f0 Arial;}}{\*\htmltag0 <s>}90{\*\htmltag0 </s>} \'80 80}`;
  const header = Buffer.alloc(16);
  header.writeUInt32LE(rtf.length + 12, 0);
  header.writeUInt32LE(rtf.length, 4);
  header.write('MELA', 8);
  const file = msg({
    '0037001F': unicode('Quote'),
    '0C1A001F': unicode('Ines'),
    '1000001F': unicode('90 € 80'),
    '10090102': Buffer.concat([header, Buffer.from(rtf)]),
  });
  assert.equal(await markdownOf('saved', file), '# Quote\n\n- From: Ines\n\n~~90~~ € 80');
});

test('an older Outlook message is read in its code page', async () => {
  assert.equal(
    await markdownOf('a.msg', msg({ '1000001E': Buffer.from('Caf\xE9 \x80', 'latin1') })),
    'Café €',
  );
});
