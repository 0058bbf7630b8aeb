//! One HTML page that needs no other file and no script.

use super::charts;
use crate::{
    results::Results,
    table::{self, Table},
};

const STYLE: &str = include_str!("style.css");

/// Each run has a section of its own under its machine, as times compare only within a run.
pub fn html(runs: &[&Results]) -> String {
    let mut body = String::new();
    for (index, first) in runs.iter().enumerate() {
        if runs[..index].iter().all(|earlier| earlier.machine != first.machine) {
            body += &element("h2", &first.machine.to_string());
            body.extend(runs.iter().filter(|run| run.machine == first.machine).map(|run| section(run)));
        }
    }
    let mut workloads: Vec<_> = runs.iter().map(|run| run.workload.as_str()).collect();
    workloads.sort_unstable();
    workloads.dedup();
    let title = escape(&format!("ECS libraries on {}", workloads.join(" and ")));
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n<h1>{title}</h1>\n\
         <p class=\"note\">Each library is measured as polyecs drives it. Compare times within one section only.</p>\n\
         {body}</body>\n</html>\n"
    )
}

fn section(run: &Results) -> String {
    let mut html = format!("<section>\n{}", element("h3", &table::protocol(run)));
    html.extend(table::legend(run).map(|legend| element("p class=\"note\"", &legend)));
    html.extend(charts::key(run).map(|svg| figure("Storage designs", &svg)));
    html.extend(charts::scaling(run).map(|svg| figure("Time against the number of entities", &svg)));

    for size in run.sizes() {
        html += &element("h4", &table::heading(run, size));
        html.extend(run.problems(size).iter().map(|problem| element("p class=\"problem\"", problem)));
        html += &table_element(&table::of_size(run, size));
        let Some(ranking) = run.ranking(size) else { continue };

        html += "<div class=\"pair\">\n";
        html.extend(charts::ranking(&ranking).map(|svg| figure("Median time, with its spread", &svg)));
        html.extend(charts::memory(&ranking).map(|svg| figure("Peak memory", &svg)));
        html += "</div>\n";

        html.extend(table::of_rates(run, size).map(|rates| table_element(&rates)));

        let profiled = table::profiled(run, size);
        if let Some(systems) = table::of_systems(&profiled) {
            html += "<div class=\"pair\">\n";
            html.extend(
                charts::systems(&profiled).map(|svg| figure("Time per system, from one more run", &svg)),
            );
            html += &table_element(&systems);
            html += "</div>\n";
        }
    }
    html + "</section>\n"
}

fn table_element(table: &Table) -> String {
    if table.rows.is_empty() {
        return String::new();
    }
    let line = |tag: &str, cells: &[String]| {
        let class = |column| if column < table.text_columns { "" } else { " class=\"figure\"" };
        let cells =
            cells.iter().enumerate().map(|(column, cell)| element(&format!("{tag}{}", class(column)), cell));
        format!("<tr>{}</tr>\n", cells.collect::<String>().replace('\n', ""))
    };
    let rows: String = table.rows.iter().map(|cells| line("td", cells)).collect();
    format!("<div class=\"table\"><table>\n{}{rows}</table></div>\n", line("th", &table.header))
}

fn figure(caption: &str, svg: &str) -> String {
    format!("<figure>{}{svg}</figure>\n", element("figcaption", caption))
}

/// `start` is the tag's name and any attributes.
fn element(start: &str, text: &str) -> String {
    let name = start.split(' ').next().unwrap_or(start);
    format!("<{start}>{}</{name}>\n", escape(text))
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
