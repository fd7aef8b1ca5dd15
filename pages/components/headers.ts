import { hash } from 'node:crypto';
import { STYLES } from './styles';

/**
 * No script runs. The page keeps its origin, or the browser would send its form without an SSO proxy's
 * cookie. A link is a secret, so no cache or referrer may hold it.
 */
export const PAGE_HEADERS: Record<string, string> = {
	'Content-Type': 'text/html; charset=utf-8',
	'Content-Security-Policy': [
		// A sandbox without allow-scripts also keeps a page from reloading itself. The next line bars scripts.
		'sandbox allow-forms allow-same-origin allow-scripts',
		"default-src 'none'",
		`style-src 'sha256-${hash('sha256', STYLES, 'base64')}'`,
		"base-uri 'none'",
		"frame-ancestors 'none'",
	].join('; '),
	'Cache-Control': 'no-store',
	'Referrer-Policy': 'no-referrer',
	'X-Content-Type-Options': 'nosniff',
	'X-Robots-Tag': 'noindex, nofollow',
};
