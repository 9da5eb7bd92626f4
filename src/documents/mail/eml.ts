import PostalMime, { type Address } from 'postal-mime';
import { decodeText } from '../text.ts';
import type { ReadOptions, TextReading } from '../types.ts';
import { mailbox, messageReading } from './message.ts';

const listed = (addresses: (Address | undefined)[] = []): string =>
  addresses
    .flatMap((entry) => entry?.group ?? entry ?? [])
    .map(({ name, address }) => mailbox(name, address))
    .join(', ');

/** A message in MIME, which is also the form of a web page saved as one file. */
export async function readEml(bytes: Buffer, { encoding }: ReadOptions): Promise<TextReading> {
  const mail = await PostalMime.parse(encoding ? decodeText(bytes, encoding) : bytes);
  if (mail.headers.length === 0) throw new Error('A message starts with headers.');
  return messageReading({
    subject: mail.subject,
    headers: {
      From: listed([mail.from]),
      To: listed(mail.to),
      Cc: listed(mail.cc),
      Bcc: listed(mail.bcc),
      Date: mail.headers.find(({ key }) => key === 'date')?.value,
    },
    html: mail.html,
    text: mail.text,
    attachments: mail.attachments
      .filter(({ related }) => !related)
      .map(({ filename, mimeType }) => filename ?? mimeType),
  });
}
