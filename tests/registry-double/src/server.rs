//! HTTP/1.1, with a thread per connection. A server library would not send broken replies.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::{Reply, Request, State};

pub fn spawn(listener: TcpListener, tls: Option<Arc<ServerConfig>>, state: Arc<Mutex<State>>) {
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let (tls, state) = (tls.clone(), Arc::clone(&state));
            thread::spawn(move || match tls {
                Some(tls) => serve(
                    StreamOwned::new(ServerConnection::new(tls).map_err(io::Error::other)?, socket),
                    &state,
                ),
                None => serve(socket, &state),
            });
        }
    });
}

fn serve(stream: impl Read + Write, state: &Mutex<State>) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    let state = || state.lock().expect("no panic in the server");
    loop {
        let request = read(&mut stream)?;
        state().requests.push(request.clone());
        let hook = state().hook.clone();
        let scripted = hook.and_then(|hook| hook(&request));
        let Reply { status, headers, body, is_cut } =
            scripted.unwrap_or_else(|| state().store.answer(&request));
        let headers: String = headers.iter().map(|line| format!("{line}\r\n")).collect();
        let text = format!(
            "HTTP/1.1 {status} \r\ncontent-type: application/json\r\ncontent-length: \
             {}\r\n{headers}\r\n{body}",
            body.len()
        );
        stream
            .get_mut()
            .write_all(&text.as_bytes()[..text.len() - if is_cut { body.len() / 2 } else { 0 }])?;
        stream.get_mut().flush()?;
        if is_cut {
            return Ok(());
        }
    }
}

fn read(stream: &mut impl BufRead) -> io::Result<Request> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        if stream.read_line(&mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let mut headers = [httparse::EMPTY_HEADER; 32];
    let mut parsed = httparse::Request::new(&mut headers);
    parsed.parse(head.as_bytes()).map_err(io::Error::other)?;
    let mut request = Request {
        method: parsed.method.unwrap_or_default().into(),
        target: parsed.path.unwrap_or_default().into(),
        headers: parsed
            .headers
            .iter()
            .map(|header| {
                (header.name.to_lowercase(), String::from_utf8_lossy(header.value).into())
            })
            .collect(),
        body: String::new(),
    };
    stream
        .take(request.header("content-length").parse().unwrap_or(0))
        .read_to_string(&mut request.body)?;
    Ok(request)
}
