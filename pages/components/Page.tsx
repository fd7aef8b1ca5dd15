import type { ComponentChildren, VNode } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { revealUnseen } from '../visibleText';
import { SEND_ONCE } from './headers';
import { Zone } from './parts';
import { STYLES } from './styles';
import { Text } from './Text';

export interface NavLink {
	label: string;
	href: string;
	current?: boolean;
}

interface PageProps {
	title: string;
	nav?: NavLink[];
	/** For tables. */
	wide?: boolean;
	/** The browser loads the page again after this many seconds. */
	reloadAfter?: number;
	children?: ComponentChildren;
}

export function Page({ title, nav = [], wide, reloadAfter, children }: PageProps): VNode {
	return (
		<html lang="en">
			<head>
				<meta charset="utf-8" />
				<meta name="viewport" content="width=device-width, initial-scale=1" />
				{reloadAfter !== undefined && <meta http-equiv="refresh" content={`${reloadAfter}`} />}
				<title>{`${revealUnseen(title, (name) => `[${name}]`)} · Tool Guard`}</title>
				<style dangerouslySetInnerHTML={{ __html: STYLES }} />
				<script dangerouslySetInnerHTML={{ __html: SEND_ONCE }} />
			</head>
			<body>
				<main class={wide ? 'wide' : undefined}>
					<div class="top">
						<p class="brand">
							<svg viewBox="0 0 24 24" aria-hidden="true">
								<path d="M12 2.5 20 5.5v6c0 4.8-3.3 8.2-8 10-4.7-1.8-8-5.2-8-10v-6zM8.5 12l2.5 2.5 4.5-5" />
							</svg>
							Tool Guard
						</p>
						{nav.length > 0 && (
							<nav aria-label="Sections">
								{nav.map(({ label, href, current }) => (
									<a href={href} aria-current={current ? 'page' : undefined}>
										{label}
									</a>
								))}
							</nav>
						)}
					</div>
					<h1>
						<Text value={title} />
					</h1>
					{children}
				</main>
			</body>
		</html>
	);
}

/** To be sent with `PAGE_HEADERS`. */
export function renderPage(page: VNode, timeZone = 'UTC'): string {
	return `<!doctype html>${renderToString(<Zone.Provider value={timeZone}>{page}</Zone.Provider>)}`;
}
