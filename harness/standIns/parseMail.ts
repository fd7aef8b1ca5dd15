export interface MailContent {
	subject: string;
	text: string;
	html: string;
	/** What each attached file holds. */
	attachments: string[];
}

/** Reads the MIME that n8n's Send Email node writes, in UTF-8. */
export function parseMail(source: string): MailContent {
	const [head, ...rest] = source.split('\r\n\r\n');
	const body = rest.join('\r\n\r\n');
	const lines = head.replace(/\r\n(?=[ \t])/g, '').split('\r\n');
	const header = (name: string): string =>
		lines
			.find((line) => line.toLowerCase().startsWith(`${name}:`))
			?.slice(name.length + 1)
			.trim() ?? '';

	const mail: MailContent = {
		subject: decodeWords(header('subject')),
		text: '',
		html: '',
		attachments: [],
	};
	const type = header('content-type');
	const boundary = /boundary="?([^";]+)/.exec(type)?.[1];
	if (boundary) {
		for (const part of `\r\n${body}`.split(`\r\n--${boundary}`).slice(1, -1).map(parseMail)) {
			mail.text ||= part.text;
			mail.html ||= part.html;
			mail.attachments.push(...part.attachments);
		}
	} else if (header('content-disposition').startsWith('attachment')) {
		mail.attachments.push(decode(body, header('content-transfer-encoding')));
	} else {
		const content = decode(body, header('content-transfer-encoding')).replaceAll('\r\n', '\n');
		mail[type.startsWith('text/html') ? 'html' : 'text'] = content;
	}
	return mail;
}

function decode(text: string, encoding: string): string {
	if (encoding === 'base64') return Buffer.from(text, 'base64').toString();
	if (encoding !== 'quoted-printable') return text;
	return text
		.replaceAll('=\r\n', '')
		.replace(/(?:=[0-9A-F]{2})+/g, (run) => Buffer.from(run.replaceAll('=', ''), 'hex').toString());
}

function decodeWords(header: string): string {
	return header.replace(
		/=\?utf-8\?([bq])\?([^?]*)\?=(?:\s+(?==\?))?/gi,
		(_word, kind: string, text: string) =>
			kind.toUpperCase() === 'B'
				? decode(text, 'base64')
				: decode(text.replaceAll('_', ' '), 'quoted-printable'),
	);
}
