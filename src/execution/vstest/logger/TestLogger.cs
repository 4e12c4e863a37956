// Loaded by vstest.console during `td test`, beside the user's own loggers. It appends one JSON line per event
// to a file that td follows, in the shape of the console's design-mode messages.

using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;
using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Client;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;

[FriendlyName("td")]
[ExtensionUri("logger://td/results/v1")]
public sealed class TestLogger : ITestLoggerWithParameters
{
    StreamWriter file;

    public void Initialize(TestLoggerEvents events, string testRunDirectory) =>
        throw new ArgumentException("td's logger needs a File parameter");

    public void Initialize(TestLoggerEvents events, Dictionary<string, string> parameters)
    {
        var stream = new FileStream(parameters["File"], FileMode.Append, FileAccess.Write, FileShare.ReadWrite);
        file = new StreamWriter(stream, new UTF8Encoding(false)) { AutoFlush = true };
        Write("Started", "null");
        events.TestRunMessage += (_, message) =>
        {
            if (message.Level == TestMessageLevel.Error)
                Write("TestSession.Message", Object("MessageLevel", "2", "Message", Text(message.Message)));
        };
        events.TestResult += (_, test) =>
            Write("TestExecution.StatsChange", Object("NewTestResults", "[" + Result(test.Result) + "]"));
        events.TestRunComplete += (_, run) => Write("TestExecution.Completed", Object(
            "TestRunCompleteArgs", Object(
                "IsAborted", run.IsAborted || run.IsCanceled ? "true" : "false",
                "Error", Object("Message", Text(run.Error?.Message))),
            "Files", Files(run.AttachmentSets)));
    }

    void Write(string type, string payload)
    {
        lock (file)
            file.Write(Object("MessageType", Text(type), "Payload", payload) + "\n");
    }

    static string Result(TestResult result)
    {
        var test = result.TestCase;
        var method = test.Properties.Where(property => property.Id == "NUnit.MethodName").Select(property =>
            Object("Key", Object("Id", Text(property.Id)), "Value", Text(test.GetPropertyValue(property) as string)));
        return Object(
            "TestCase", Object(
                "FullyQualifiedName", Text(test.FullyQualifiedName),
                "DisplayName", Text(test.DisplayName),
                "Properties", List(method)),
            "DisplayName", Text(result.DisplayName),
            "Outcome", ((int)result.Outcome).ToString(CultureInfo.InvariantCulture),
            "StartTime", Text(result.StartTime.ToString("o", CultureInfo.InvariantCulture)),
            "EndTime", Text(result.EndTime.ToString("o", CultureInfo.InvariantCulture)),
            "Duration", Text(result.Duration.ToString("c", CultureInfo.InvariantCulture)),
            "ErrorMessage", Text(result.ErrorMessage),
            "ErrorStackTrace", Text(result.ErrorStackTrace),
            "Messages", List(result.Messages.Select(message =>
                Object("Category", Text(message.Category), "Text", Text(message.Text)))),
            "Files", Files(result.Attachments));
    }

    static string Files(IEnumerable<AttachmentSet> sets) =>
        List((sets ?? []).SelectMany(set => set.Attachments).Select(file =>
            Text(file.Uri.IsAbsoluteUri ? file.Uri.LocalPath : file.Uri.OriginalString)));

    static string List(IEnumerable<string> items) => "[" + string.Join(",", items) + "]";

    static string Object(params string[] namesAndValues)
    {
        var json = new StringBuilder("{");
        for (var at = 0; at < namesAndValues.Length; at += 2)
            json.Append(at == 0 ? "\"" : ",\"").Append(namesAndValues[at]).Append("\":").Append(namesAndValues[at + 1]);
        return json.Append('}').ToString();
    }

    // .NET Standard has no JSON writer, and the console's own differs from one SDK to the next.
    static string Text(string text)
    {
        var json = new StringBuilder("\"");
        foreach (var letter in text ?? "")
        {
            if (letter < ' ' || letter == '"' || letter == '\\')
                json.Append("\\u").Append(((int)letter).ToString("x4", CultureInfo.InvariantCulture));
            else
                json.Append(letter);
        }
        return json.Append('"').ToString();
    }
}
